---
# Takes a Kolla cloud off its servers, and leaves the servers.
- name: Find the kind of testbed
  ansible.builtin.import_playbook: kind.yml

- name: Kolla's hosts
  hosts: kolla_servers:&{{ destroyed_machines | default('all') }}
  any_errors_fatal: true
  tasks:
    - name: Refuse hosts that the kit did not build on, or that run VMs
      ansible.builtin.import_role:
        name: kolla_hosts
        tasks_from: owned
      vars:
        kolla_hosts_owner: "{{ testbed_name }}"

- name: Destroying the cloud
  hosts: localhost:&kolla_cloud:&{{ destroyed_machines | default('kolla_cloud') }}
  tasks:
    - name: Ask first
      ansible.builtin.import_role:
        name: consent
      vars:
        consent_question: This destroys OpenStack, with its databases and images, on {{ groups.kolla_servers | sort | join(', ') }}.

    - name: Destroy the cloud
      ansible.builtin.include_role:
        name: kolla_deploy
        tasks_from: destroy
      vars:
        kolla_deploy_dir: "{{ kolla_dir }}"
        kolla_deploy_inventories: "{{ own_inventories }}"
        kolla_deploy_prefix: "{{ network_prefix }}"
      loop: "{{ region_names | reverse }}"
      loop_control:
        loop_var: each_region

    # Kolla's passwords stay, since they may be the user's only copy.
    - name: Forget the cloud
      ansible.builtin.file:
        path: "{{ lab.state_dir }}/{{ item }}"
        state: absent
      loop: >-
        {{ ['cloud.json', 'clouds.yaml', 'scheduler.conf', 'prometheus.json'] + region_names[1:] | map('regex_replace', '.+', 'cloud.\g<0>.json') }}

- name: Releasing the hosts
  hosts: kolla_servers:&{{ destroyed_machines | default('all') }}
  tasks:
    - name: Remove the kit's files
      ansible.builtin.import_role:
        name: kolla_hosts
        tasks_from: release
