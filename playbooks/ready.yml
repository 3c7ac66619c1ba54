---
- name: Readiness
  hosts: localhost
  tags: [ready]
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  tasks:
    - name: Boot a VM on every compute, log in to it and delete it
      boot_probe:
        hosts: "{{ groups.computes }}"
        image: weighbridge
        network: weighbridge
        keypair: weighbridge
        key_file: "{{ lab.state_dir }}/guest_key"
      # On other clouds `run` does this itself, by the way in that the inventory declares.
      when: cloud_kind == 'quick'
