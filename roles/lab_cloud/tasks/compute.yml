---
- name: Run libvirt and Open vSwitch
  ansible.builtin.import_tasks: hypervisor.yml

- name: Read the memory that libvirt will report, which is the machine's
  ansible.builtin.command: awk '/^MemTotal:/ { print int($2 / 1024) }' /proc/meminfo
  register: lab_cloud_machine_mb
  changed_when: false
  check_mode: false

- name: Check that the machine has the declared memory
  ansible.builtin.assert:
    that: lab_cloud_capacity.ram_mb <= lab_cloud_machine_mb.stdout | int
    fail_msg: ram_mb is {{ lab_cloud_capacity.ram_mb }}, but the machine has {{ lab_cloud_machine_mb.stdout }} MiB.
    quiet: true

# Before nova-compute makes one itself, so that it is known from the start.
- name: Give the node its identity
  ansible.builtin.copy:
    content: "{{ lookup('password', '/dev/null', length=32) | to_uuid }}"
    dest: /var/lib/nova/compute_id
    force: false
    mode: "0644"

- name: Read its identity
  ansible.builtin.slurp:
    src: /var/lib/nova/compute_id
  register: lab_cloud_identity
  when: not ansible_check_mode

- name: Install the driver for container guests
  ansible.builtin.copy:
    src: container_guests.py
    dest: "{{ lab_cloud_container_driver }}"
    mode: "0644"
  when: lab_cloud_testbed.virt_type == 'lxc'

- name: Run Neutron's agent and nova-compute
  ansible.builtin.include_tasks: service.yml
  loop: [neutron_agent, nova_compute]
  loop_control:
    loop_var: lab_cloud_chosen
