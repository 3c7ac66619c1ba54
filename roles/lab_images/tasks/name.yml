---
- name: Name the images by their content
  ansible.builtin.set_fact:
    lab_images_built: "{{ lab_images_built | default({}) | combine({item: lab_images_dir ~ '/' ~ item ~ '-' ~ lab_images_hash[:16]}) }}"
  vars:
    lab_images_hash: "{{ query('file', *lab_images_inputs[item]) | join | hash('sha256') }}"
  loop: "{{ lab_images_wanted }}"
