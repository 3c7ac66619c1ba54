---
# Run inside the machine. This is all of testbed.yml that touches the kernel, without OpenStack.
- name: Resolve the inventory
  ansible.builtin.import_playbook: ../../playbooks/kind.yml

- name: Start the lab's hosts
  ansible.builtin.import_playbook: ../../playbooks/testbed_hosts.yml

- name: Hypervisors and their telemetry
  hosts: computes
  vars:
    lab_cloud_testbed: "{{ testbed }}"
    prometheus_container_guests: "{{ testbed.guests == 'container' }}"
  tasks:
    - name: Run libvirt and Open vSwitch
      ansible.builtin.import_role: {name: weighbridge.lab.lab_cloud, tasks_from: hypervisor}

    - name: Export the load
      ansible.builtin.import_role: {name: weighbridge.lab.prometheus, tasks_from: exporters}

- name: Cap the lab's computes
  ansible.builtin.import_playbook: ../../playbooks/testbed_caps.yml
