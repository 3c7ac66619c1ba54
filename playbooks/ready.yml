---
- name: Readiness
  hosts: localhost
  tags: [ready]
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  tasks:
    - name: Boot a VM on every compute, log in to it and delete it
      boot_probe:
        hosts: "{{ region.computes }}"
        image: weighbridge
        network: weighbridge
        keypair: weighbridge
        key_file: "{{ lab.state_dir }}/guest_key"
        trait_specs: >-
          {{ dict(region.computes | zip(region.computes | map('extract', described.computes, 'trait_specs'))) }}
      vars:
        described: "{{ lookup('file', lab.state_dir ~ '/cloud' ~ region_suffix ~ '.json') | from_json }}"
      environment: "{{ api_environment }}"
      loop: "{{ region_names }}"
      loop_control:
        loop_var: each_region
      # On other clouds `run` does this itself, by the way in that the inventory declares.
      when: cloud_kind == 'quick'
