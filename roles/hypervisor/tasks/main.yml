---
- name: Configure libvirt
  ansible.builtin.lineinfile:
    path: /etc/libvirt/{{ item.file }}
    line: "{{ item.line }}"
  loop:
    # QEMU stays in the host's cgroup, under its caps.
    - {file: qemu.conf, line: "cgroup_controllers = []"}
    # sudo sets a hard limit of 0, which a lab host may not raise.
    - {file: qemu.conf, line: max_core = 0}
    # Lab hosts share one machine's firmware UUID.
    - {file: libvirtd.conf, line: host_uuid_source = "machine-id"}

- name: Install the hook that brings guests' interfaces up
  ansible.builtin.copy:
    src: qemu-hook
    dest: /etc/libvirt/hooks/qemu
    mode: "0755"

- name: Start libvirt and Open vSwitch
  fresh_units:
    names: [libvirtd, openvswitch-switch]
    files: [/etc/libvirt/qemu.conf, /etc/libvirt/libvirtd.conf, /etc/libvirt/hooks/qemu]

- name: List the bridges
  ansible.builtin.command: ovs-vsctl list-br
  register: hypervisor_bridges
  changed_when: false
  check_mode: false

# Without linux-noop, Open vSwitch removes the queue that caps the interface.
- name: Bridge the guests' network
  ansible.builtin.command: >-
    ovs-vsctl add-br br-data -- set bridge br-data datapath_type=netdev
    -- add-port br-data {{ hypervisor_interface }} qos=@untouched -- --id=@untouched create qos type=linux-noop
  when: "'br-data' not in hypervisor_bridges.stdout_lines"
  changed_when: true
