---
- name: Name the images by their content
  ansible.builtin.set_fact:
    lab_images_built:
      host: "{{ lab_images_dir }}/host-{{ (lab_images_inputs.host | join | hash('sha256'))[:16] }}"
      guest: "{{ lab_images_dir }}/guest-{{ (lab_images_inputs.guest | join | hash('sha256'))[:16] }}"

- name: Build the host and guest images (a few minutes, once)
  ansible.builtin.command:
    argv: ["{{ role_path }}/files/build-all", "{{ lab_images_lab_name }}", "{{ lab_images_built.host }}", "{{ lab_images_built.guest }}"]
  environment:
    DEBIAN_MIRROR: "{{ lab_images_debian_mirror }}"
    REQUIREMENTS: "{{ lab_images_requirements | realpath }}"
    PATH: "{{ ansible_playbook_python | dirname }}:{{ lookup('env', 'PATH') }}:/usr/sbin:/sbin"
  when: lab_images_built.values() | reject('directory') | length > 0
  changed_when: true
