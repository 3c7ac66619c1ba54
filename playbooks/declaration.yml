---
# Writes what the inventory declares, and its mistakes, to -e answer_file=PATH. It contacts no host.
- name: Declaration
  hosts: localhost
  vars:
    ansible_become: false  # whatever the inventory says of all its hosts
  tasks:
    - name: Read every host's variables once
      ansible.builtin.set_fact:
        host_settings: "{{ hostvars | host_settings(groups.all, compute_names) }}"

    - name: Look for mistakes
      lab_declaration:
        format: "{{ weighbridge_format | default(1) }}"
        controllers: "{{ groups.controllers | default([]) }}"
        computes: "{{ compute_capacities }}"
        hardware: "{{ compute_hardware }}"
        zones: "{{ topology_zones | default({}) }}"
        aggregates: "{{ topology_aggregates | default({}) }}"
        flavors: "{{ topology_flavors | default({}) }}"
        layout: "{{ declared_layout }}"
        images: "{{ topology_images | default({}) }}"
        networks: "{{ topology_networks | default({}) }}"
        cloud: "{{ declared_cloud }}"
      register: checked
      failed_when: checked.problems is not defined

    - name: Keep the declaration
      ansible.builtin.copy:
        content: "{{ (found if checked.problems else found | combine(sound)) | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
      vars:
        found:
          problems: "{{ checked.problems }}"
          placeholders: "{{ checked.placeholders }}"
        sound:
          - "{{ declared_topology }}"
          - kind: "{{ cloud_kind }}"
            hosts: "{{ topology_facts }}"
            places: "{{ layout.hosts }}"
            images: "{{ topology_images | default({}) }}"
            networks: "{{ topology_networks | default({}) }}"
            # Names alone, since the values may hold a password.
            empty_options: "{{ loadaware_options | default({}) | dict2items | selectattr('value', 'eq', '') | map(attribute='key') }}"
            login: "{{ admin_login if cloud_kind == 'existing' else {} }}"
