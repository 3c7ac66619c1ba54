---
- name: An emulated machine
  hosts: localhost
  vars:
    project: "{{ (playbook_dir ~ '/../..') | realpath }}"
    images: "{{ lookup('weighbridge.lab.testbed').paths.cache_dir }}/images"
    inputs: [molecule/machine/recipe/build, roles/lab_images/files/debian, roles/lab_hosts/files/packages, locks/kit.txt, locks/ansible.txt]
    image: "{{ images }}/machine-{{ (query('file', *inputs | map('regex_replace', '^', project ~ '/')) | join | hash('sha256'))[:16] }}"
  roles:
    - role: weighbridge.lab.lab_images
      lab_images_dir: "{{ images }}"
      lab_images_lab_name: "{{ testbed_name }}"
      lab_images_wanted: [host, container-guest, guest]
  tasks:
    - name: Install QEMU
      ansible.builtin.script: ../../scripts/install-packages qemu-system-x86 netcat-openbsd
      register: installed
      changed_when: installed.stdout | trim | length > 0

    - name: Build the machine's disk (some minutes, once)
      ansible.builtin.command:
        argv: ["{{ project }}/roles/lab_images/files/build-once", "{{ playbook_dir }}/recipe", "{{ image }}", "{{ testbed_name }}"]
        creates: "{{ image }}"
      environment:
        PROJECT: "{{ project }}"
        PACKAGES: "{{ lookup('file', project ~ '/roles/lab_hosts/files/packages') }}"
        DEBIAN_MIRROR: "{{ lab_images_debian_mirror | default('') }}"

    - name: Start it
      ansible.builtin.command:
        argv: "{{ [playbook_dir ~ '/start', machine_dir, image] + lab_images_built.values() | list }}"
        creates: "{{ machine_dir }}/qemu.pid"
