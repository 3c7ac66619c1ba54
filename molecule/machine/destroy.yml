---
- name: Teardown
  hosts: localhost
  tasks:
    # QEMU holds a lock on that file, so a process that has since got its number is spared.
    - name: End the machine
      ansible.builtin.command:
        argv: [pkill, --logpidfile, --pidfile, "{{ machine_dir }}/qemu.pid"]
        removes: "{{ machine_dir }}/qemu.pid"
      register: ended
      failed_when: ended.rc > 1

    - name: Remove its disks
      ansible.builtin.file:
        path: "{{ machine_dir }}"
        state: absent
