---
- name: Configure libvirt
  ansible.builtin.lineinfile:
    path: /etc/libvirt/{{ item.file }}
    line: "{{ item.line }}"
  loop:
    # QEMU joins the guests' cgroup for CPU alone, and stays under the host's other caps.
    - {file: qemu.conf, line: 'cgroup_controllers = ["cpu", "cpuacct"]'}
    # sudo sets a hard limit of 0, which a lab host may not raise.
    - {file: qemu.conf, line: max_core = 0}
    - {file: libvirt.conf, line: "uri_default = \"{{ lab_cloud_driver }}:///system\""}
    # Lab hosts share one machine's firmware UUID.
    - {file: libvirtd.conf, line: host_uuid_source = "machine-id"}

- name: Allow live migration
  ansible.builtin.include_tasks: migration.yml
  when: lab_cloud_driver == 'qemu'

# This node is the host's own. It was made with the owners that the machine's has.
- name: Let QEMU use KVM
  ansible.builtin.file:
    path: /dev/kvm
    group: kvm
    mode: "0660"
  when: lab_cloud_testbed.virt_type == 'kvm'

- name: Install the hook that brings guests' interfaces up
  ansible.builtin.copy:
    src: qemu-hook
    dest: "{{ lab_cloud_hook }}"
    mode: "0755"

# Its script would refuse to start without the module, which a lab host cannot load and its datapath does not use.
- name: Keep Open vSwitch away from this machine's kernel modules
  ansible.builtin.copy:
    content: "#!/bin/sh\n"
    dest: /usr/share/openvswitch/scripts/ovs-kmod-ctl
    mode: "0755"

- name: Start libvirt and Open vSwitch
  weighbridge.lab.fresh_units:
    names: [libvirtd, openvswitch-switch]
    files: [/etc/libvirt/qemu.conf, /etc/libvirt/libvirtd.conf, "{{ lab_cloud_hook }}"]

- name: List the bridges
  ansible.builtin.command: ovs-vsctl list-br
  register: lab_cloud_bridges
  changed_when: false
  check_mode: false

# Without linux-noop, Open vSwitch removes the queue that caps the interface.
- name: Bridge the guests' network
  ansible.builtin.command: >-
    ovs-vsctl add-br br-data -- set bridge br-data datapath_type=netdev
    -- add-port br-data {{ lab_cloud_interface }} qos=@untouched -- --id=@untouched create qos type=linux-noop
  when: "'br-data' not in lab_cloud_bridges.stdout_lines"
  changed_when: true
