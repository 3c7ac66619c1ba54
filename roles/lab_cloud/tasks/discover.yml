---
- name: List the hosts that are mapped
  ansible.builtin.command: "{{ lab_cloud_manage }} cell_v2 list_hosts"
  register: lab_cloud_listed
  changed_when: false
  check_mode: false

- name: Discover the others, once
  when: lab_cloud_declared_cells | list | difference(lab_cloud_listed.stdout.split()) | length > 0
  block:
    - name: Discover them
      ansible.builtin.command: "{{ lab_cloud_manage }} cell_v2 discover_hosts"
      changed_when: true

    - name: List the hosts again
      ansible.builtin.command: "{{ lab_cloud_manage }} cell_v2 list_hosts"
      register: lab_cloud_listed_again
      changed_when: false

- name: Check each compute's cell
  ansible.builtin.assert:
    that: lab_cloud_mapped_cells[item.key] | default('') == item.value
    fail_msg: Nova has {{ item.key }} in {{ lab_cloud_mapped_cells[item.key] | default('no cell') }}, and the inventory in {{ item.value }}.
    quiet: true
  loop: "{{ lab_cloud_declared_cells | dict2items }}"
  when: not ansible_check_mode
