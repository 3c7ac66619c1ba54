---
- name: Read the version of openstacksdk
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -c, "import importlib.metadata as m; print(m.version('openstacksdk'))"]
  register: toolchain_sdk
  changed_when: false
  check_mode: false

- name: Check that openstack.cloud is not older than its openstacksdk
  ansible.builtin.assert:
    that: toolchain_sdk.stdout is version(toolchain_pinned_sdk, '<') or toolchain_collection is version(toolchain_pinned_collection, '>=')
    fail_msg: >-
      Ansible loads openstack.cloud {{ toolchain_collection }} with openstacksdk {{ toolchain_sdk.stdout }}, which is too new
      for it. The kit pins {{ toolchain_pinned_collection }} with {{ toolchain_pinned_sdk }}.
      `ansible-galaxy collection list openstack.cloud` shows each copy; remove or upgrade the first.
    quiet: true
