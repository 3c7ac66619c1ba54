---
- name: Make what is declared
  ansible.builtin.import_role:
    name: weighbridge.lab.topology
  vars:
    topology_subnet: "{{ '' if 'network' in testbed.declared.guest_access else testbed.declared.testbed_guest_subnet }}"
    topology_floating: "{{ testbed.declared.guest_access.via | default('') == 'floating' }}"
    topology_gateway: "{{ testbed.declared.testbed_guest_gateway }}"
    topology_pool: "{{ testbed.declared.testbed_guest_pool }}"
    topology_image_name: "{{ region.record.image }}"
    topology_image_file: "{{ state_dir }}/guest.qcow2"
    topology_public_key_file: "{{ region.record.guest_key }}.pub"

- name: Ask the cloud for its computes
  weighbridge.lab.cloud_facts:
    record: "{{ region.record }}"
    security_group: "{{ testbed.own_name }}"
    expected: "{{ region.computes if testbed.kind == 'kolla' else [] }}"
  register: found
  when: testbed.kind != 'quick'

- name: Ask the hosts for their versions
  ansible.builtin.command:
    argv: [/opt/openstack/bin/python, "-"]
    stdin: "{{ lookup('file', 'versions.py') }}"
  delegate_to: "{{ region.computes | first | default('localhost') }}"
  vars:
    ansible_python_interpreter: /usr/bin/python3
  register: versions
  changed_when: false
  check_mode: false
  when: testbed.kind == 'quick'

- name: Keep the login for Prometheus
  ansible.builtin.copy:
    content: "{{ region.login | to_json }}"
    dest: "{{ region.record.prometheus_login }}"
    mode: "0600"
  diff: false

- name: Describe the cloud for campaigns
  ansible.builtin.copy:
    content: "{{ (found.record if found is not skipped else region.record | combine({'versions': versions.stdout | from_json})) | to_json(indent=2) }}"
    dest: "{{ state_dir }}/cloud{{ region.suffix }}.json"
    mode: "0600"
