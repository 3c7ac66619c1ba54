---
- name: Name the images
  ansible.builtin.import_tasks: name.yml

- name: Build those that are missing, which takes root
  when: lab_images_built.values() | reject('directory') | length > 0
  become: "{{ lookup('pipe', 'id -u') != '0' }}"
  block:
    - name: Install the system packages that are missing
      ansible.builtin.script: install-packages {{ lookup('file', 'packages') }}
      register: lab_images_installed
      changed_when: lab_images_installed.stdout | trim | length > 0

    - name: Build the images (some minutes, once)
      ansible.builtin.command:
        argv: "{{ [role_path ~ '/files/build-all', lab_images_lab_name] + lab_images_built.values() | list }}"
      environment:
        DEBIAN_MIRROR: "{{ lab_images_debian_mirror }}"
        REQUIREMENTS: "{{ lab_images_requirements | realpath }}"
        PATH: "{{ ansible_playbook_python | dirname }}:{{ lookup('env', 'PATH') }}:/usr/sbin:/sbin"
      changed_when: true

- name: Link to the guests' disk
  ansible.builtin.file:
    src: "{{ lab_images_built[lab_images_wanted | last] }}/guest.qcow2"
    dest: "{{ lab_images_link }}"
    state: link
    force: true
  when: lab_images_link != ''
