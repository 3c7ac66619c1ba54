---
- name: Topology
  hosts: localhost
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  roles:
    - role: topology
      topology_subnet: "{{ testbed_guest_subnet }}"
      topology_image_file: "{{ lab.state_dir }}/guest.qcow2"
      topology_public_key_file: "{{ lab.state_dir }}/guest_key.pub"
  post_tasks:
    - name: Ask the hosts for their versions
      ansible.builtin.command:
        argv: [/opt/openstack/bin/python, "-"]
        stdin: "{{ lookup('file', 'versions.py') }}"
      delegate_to: "{{ groups.computes | first }}"
      vars:
        ansible_python_interpreter: /usr/bin/python3
      register: versions
      changed_when: false
      check_mode: false

    - name: Describe the cloud for campaigns
      ansible.builtin.template:
        src: cloud.json.j2
        dest: "{{ lab.state_dir }}/cloud.json"
        mode: "0600"
