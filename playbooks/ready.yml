---
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml

- name: Readiness
  hosts: localhost
  gather_facts: false
  tags: [ready]
  vars_files: [vars/regions.yml]
  tasks:
    - name: Boot a VM on every compute, log in to it and delete it
      weighbridge.lab.boot_probe:
        computes: "{{ region.record.computes }}"
        image: "{{ region.record.image }}"
        network: "{{ region.record.network }}"
        keypair: "{{ region.record.keypair }}"
        key_file: "{{ region.record.guest_key }}"
      vars:
        ansible_python_interpreter: "{{ testbed.api_python }}"
      environment: "{{ region.environment }}"
      loop: "{{ testbed.regions | list }}"
      loop_control:
        loop_var: region_name
      # On other clouds `run` does this itself, by the way in that the inventory declares.
      when: testbed.kind == 'quick'
