---
- name: Compare the declaration with the cloud
  ansible.builtin.import_role:
    name: weighbridge.lab.topology
    tasks_from: divisions
  vars:
    ansible_python_interpreter: "{{ testbed.api_python }}"
  environment: "{{ region.environment }}"
  check_mode: true

- name: Note the differences
  ansible.builtin.set_fact:
    plans: "{{ plans | default({}) | combine({region_name: topology_done}) }}"
