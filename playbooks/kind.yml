---
# Imported by playbooks that build or remove a testbed, whose plays are each for one kind.
- name: Inventory
  hosts: all:localhost
  any_errors_fatal: true
  tasks:
    - name: Group the hosts by the kind of testbed
      ansible.builtin.group_by:
        key: "{{ item }}"
      loop: ["{{ cloud_kind }}_cloud", "{{ 'lab' if on_lab_hosts else 'real' }}_machines"]
      changed_when: false

    - name: Group Kolla's servers
      ansible.builtin.group_by:
        key: kolla_servers
      when: cloud_kind == 'kolla' and kolla_server_groups | intersect(group_names) | length > 0
      changed_when: false

- name: Inventory
  hosts: localhost
  tasks:
    - name: Refuse to make this machine's files as root for another user
      ansible.builtin.fail:
        msg: >-
          ansible_become holds for this machine too, so you could not read the kit's files.
          Set it for the servers' group, and not for all.
      when: ansible_become | default(false) | bool and lookup('pipe', 'id -u') != '0'

    # `down` would remove the other's logins, which for Kolla are the only copy.
    - name: Refuse the name of another kind of testbed
      ansible.builtin.fail:
        msg: >-
          {{ lab.state_dir }} belongs to {{ kinds[found] }}, and this inventory is for {{ kinds[wanted] }}.
          Choose another testbed_name or, if that testbed is gone, move the folder away.
      vars:
        kinds: {lab: a lab on this machine, kolla: a Kolla cloud on real machines, existing: an existing cloud}
        wanted: "{{ 'lab' if on_lab_hosts else cloud_kind }}"
        found: >-
          {{ 'lab' if (lab.state_dir ~ '/ssh') is directory else 'kolla' if (lab.state_dir ~ '/kolla') is directory
             else 'existing' if (lab.state_dir ~ '/clouds.yaml') is file else wanted }}
      when: testbed_name is defined and wanted in kinds and found != wanted
