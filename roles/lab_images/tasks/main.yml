---
- name: Name the images
  ansible.builtin.import_tasks: name.yml

- name: Build the images (some minutes, once)
  ansible.builtin.command:
    argv: "{{ [role_path ~ '/files/build-all', lab_images_lab_name] + lab_images_built.values() | list }}"
  environment:
    DEBIAN_MIRROR: "{{ lab_images_debian_mirror }}"
    REQUIREMENTS: "{{ lab_images_requirements | realpath }}"
    PATH: "{{ ansible_playbook_python | dirname }}:{{ lookup('env', 'PATH') }}:/usr/sbin:/sbin"
  when: lab_images_built.values() | reject('directory') | length > 0
  changed_when: true
