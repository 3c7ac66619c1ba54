---
- name: Read the version of openstacksdk
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -c, "import importlib.metadata as m; print(m.version('openstacksdk'))"]
  register: sdk
  changed_when: false
  check_mode: false

- name: Check that openstack.cloud is not older than its openstacksdk
  ansible.builtin.assert:
    that: sdk.stdout is version(pinned_sdk, '<') or collection is version(pinned_collection, '>=')
    fail_msg: >-
      Ansible loads openstack.cloud {{ collection }} with openstacksdk {{ sdk.stdout }}, which is too new
      for it. The kit pins {{ pinned_collection }} with {{ pinned_sdk }}.
      `ansible-galaxy collection list openstack.cloud` shows each copy; remove or upgrade the first.
    quiet: true
  vars:
    pinned_sdk: "{{ lookup('file', '../../locks/ansible.txt') | regex_findall('(?m)^openstacksdk==(\\S+)') | first }}"
    required: "{{ (lookup('file', '../../requirements.yml') | from_yaml).collections }}"
    pinned_collection: "{{ (required | selectattr('name', 'eq', 'openstack.cloud') | first).version }}"
    # The one that Ansible resolves: a copy in ~/.ansible hides the one in the ansible package.
    collection: "{{ lookup('community.general.collection_version', 'openstack.cloud', result_not_found='0', result_no_version='0') }}"
