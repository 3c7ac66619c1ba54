---
toolchain_kit: "{{ role_path }}/../.."
toolchain_pinned_sdk: "{{ lookup('file', toolchain_kit ~ '/locks/ansible.txt') | regex_findall('(?m)^openstacksdk==(\\S+)') | first }}"
toolchain_pinned_collection: >-
  {{ ((lookup('file', toolchain_kit ~ '/requirements.yml') | from_yaml).collections
      | selectattr('name', 'eq', 'openstack.cloud') | first).version }}
# The one that Ansible resolves: a copy in ~/.ansible hides the one in the ansible package.
toolchain_collection: "{{ lookup('community.general.collection_version', 'openstack.cloud', result_not_found='0', result_no_version='0') }}"
