---
# Takes a Kolla cloud off its servers, and leaves the servers.
- name: Resolve the inventory
  ansible.builtin.import_playbook: kind.yml
  vars:
    testbed_needs: "{{ ['layout'] if testbed.kind == 'kolla' and not testbed.on_lab_hosts else [] }}"

- name: Kolla's hosts
  hosts: kolla_servers:&{{ destroyed_machines | default('all') }}
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Refuse hosts that the kit did not build on, or that run VMs
      ansible.builtin.import_role:
        name: weighbridge.lab.kolla_hosts
        tasks_from: owned
      vars:
        kolla_hosts_owner: "{{ testbed.name }}"

- name: Destroying the cloud
  hosts: localhost:&kolla_cloud:&{{ destroyed_machines | default('kolla_cloud') }}
  gather_facts: false
  vars_files: [vars/regions.yml]
  tasks:
    - name: Ask first
      ansible.builtin.import_role:
        name: weighbridge.lab.consent
      vars:
        consent_question: This destroys OpenStack, with its databases and images, on {{ groups.kolla_servers | sort | join(', ') }}.

    - name: Destroy the cloud
      ansible.builtin.include_role:
        name: weighbridge.lab.kolla_deploy
        tasks_from: destroy
      vars:
        kolla_deploy_dir: "{{ region.kolla_dir }}"
        kolla_deploy_inventories: "{{ own_inventories }}"
        kolla_deploy_prefix: "{{ testbed.network_prefix }}"
      loop: "{{ testbed.regions | list | reverse }}"
      loop_control:
        loop_var: region_name

    # Kolla's passwords stay, since they may be the user's only copy.
    - name: Forget the cloud
      ansible.builtin.file:
        path: "{{ state_dir }}/{{ item }}"
        state: absent
      loop: >-
        {{ ['clouds.yaml', 'scheduler.conf', 'prometheus.json']
           + testbed.regions.values() | map(attribute='suffix') | map('regex_replace', '^.*$', 'cloud\g<0>.json') }}

- name: Releasing the hosts
  hosts: kolla_servers:&{{ destroyed_machines | default('all') }}
  gather_facts: false
  tasks:
    - name: Remove the kit's files
      ansible.builtin.import_role:
        name: weighbridge.lab.kolla_hosts
        tasks_from: release
