---
- name: Lab hosts
  hosts: localhost:&lab_machines
  gather_facts: false
  vars:
    lab_hosts_lab: "{{ testbed.paths }}"
    lab_hosts_virt_type: "{{ testbed.virt_type }}"
  pre_tasks:
    - name: Prepare this machine
      ansible.builtin.import_role:
        name: weighbridge.lab.lab_hosts
        tasks_from: machine
  roles:
    - role: weighbridge.lab.lab_images
      lab_images_dir: "{{ testbed.paths.cache_dir }}/images"
      lab_images_lab_name: "{{ testbed.name }}"
      lab_images_wanted: >-
        {{ (['kolla-host', 'kolla'] if testbed.kind == 'kolla' else ['host']) + ['container-guest' if testbed.guests == 'container' else 'guest'] }}
    - role: weighbridge.lab.lab_hosts
      lab_hosts_rootfs: "{{ lab_images_built['kolla-host' if testbed.kind == 'kolla' else 'host'] }}/root"
      lab_hosts_with_containers: "{{ testbed.kolla_servers }}"
      lab_hosts_container_images: "{{ lab_images_built.kolla ~ '/images.tar' if testbed.kind == 'kolla' else '' }}"
      lab_hosts_guest_root: "{{ lab_images_built['container-guest'] ~ '/root' if testbed.guests == 'container' else '' }}"
      lab_hosts_addresses: "{{ testbed.lab_hosts }}"
      lab_hosts_capacities: "{{ testbed.capacities }}"
      lab_hosts_generator: "{{ testbed.generators | first | default('') }}"
      lab_hosts_management_subnet: "{{ testbed.declared.testbed_management_subnet }}"
      lab_hosts_guest_subnet: "{{ testbed.declared.testbed_guest_subnet }}"
  tasks:
    - name: Note where each host is
      ansible.builtin.import_tasks: tasks/layout.yml
