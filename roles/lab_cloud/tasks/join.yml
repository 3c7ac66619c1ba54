---
- name: Map the further cells
  ansible.builtin.include_tasks: cells.yml
  when: lab_cloud_further_cells | length > 0

- name: Wait until Nova and Neutron know every compute
  weighbridge.lab.registered_computes:
    hosts: "{{ lab_cloud_region.computes }}"
    identities: "{{ {} if ansible_check_mode else dict(lab_cloud_region.computes | zip(lab_cloud_identities)) }}"
  delegate_to: localhost
  environment: "{{ lab_cloud_region.environment }}"
  vars:
    ansible_python_interpreter: "{{ lab_cloud_testbed.api_python }}"
    lab_cloud_identities: >-
      {{ lab_cloud_region.computes | map('extract', hostvars, ['lab_cloud_identity', 'content']) | map('b64decode') | map('trim') }}

- name: Map the computes to their cells
  ansible.builtin.import_tasks: discover.yml
