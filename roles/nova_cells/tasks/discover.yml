---
- name: List the hosts that are mapped
  ansible.builtin.command: "{{ nova_cells_manage }} cell_v2 list_hosts"
  register: nova_cells_listed
  changed_when: false
  check_mode: false

- name: Discover the others, once
  when: nova_cells_computes | list | difference(nova_cells_listed.stdout.split()) | length > 0
  block:
    - name: Discover them
      ansible.builtin.command: "{{ nova_cells_manage }} cell_v2 discover_hosts"
      changed_when: true

    - name: List the hosts again
      ansible.builtin.command: "{{ nova_cells_manage }} cell_v2 list_hosts"
      register: nova_cells_listed_again
      changed_when: false

- name: Check each compute's cell
  ansible.builtin.assert:
    that: nova_cells_found[item.key] | default('') == item.value
    fail_msg: Nova has {{ item.key }} in {{ nova_cells_found[item.key] | default('no cell') }}, and the inventory in {{ item.value }}.
    quiet: true
  loop: "{{ nova_cells_computes | dict2items }}"
  when: not ansible_check_mode
