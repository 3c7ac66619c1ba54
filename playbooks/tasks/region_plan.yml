---
- name: Compare the declaration with the cloud
  ansible.builtin.import_role:
    name: topology
    tasks_from: divisions
  check_mode: true

- name: Note the differences
  ansible.builtin.set_fact:
    plans: "{{ plans | default({}) | combine({region_name: parts | selectattr('plan', 'defined') | map(attribute='plan') | combine(list_merge='append')}) }}"
  vars:
    parts: ["{{ topology_done }}", "{{ topology_traits_done }}", "{{ topology_resources_done }}"]
