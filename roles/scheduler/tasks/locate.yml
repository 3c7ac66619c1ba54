---
- name: Read how the scheduler is started
  ansible.builtin.command:  # noqa: command-instead-of-module
    argv: [systemctl, show, --value, --property=ExecStart, "{{ scheduler_unit }}"]
  register: scheduler_start
  changed_when: false
  check_mode: false

- name: Stop if there is no such scheduler
  ansible.builtin.fail:
    msg: "{{ inventory_hostname }} has no unit {{ scheduler_unit }}. Set scheduler_unit, or say how the cloud was installed."
  when: not scheduler_start.stdout
