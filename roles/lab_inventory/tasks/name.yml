---
- name: Check the lab's name
  ansible.builtin.assert:
    that: lab_inventory_name | string is match('[a-z][a-z0-9-]{0,23}\\Z')
    fail_msg: >-
      testbed_name {{ lab_inventory_name | to_json }} must be 1 to 24 lower-case letters, digits or hyphens,
      and start with a letter.
    quiet: true
