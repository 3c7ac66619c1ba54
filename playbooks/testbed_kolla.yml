---
- name: Kolla's hosts
  hosts: kolla_servers
  gather_facts: false
  any_errors_fatal: true
  vars:
    kolla_top_groups: "{{ {'control': ['controllers'], 'monitoring': ['controllers']} | combine(testbed.declared.kolla_groups) }}"
    region: "{{ testbed.regions.values() | selectattr('kolla_servers', 'contains', inventory_hostname) | first }}"
  pre_tasks:
    - name: Read Kolla's settings
      ansible.builtin.import_role:
        name: weighbridge.lab.kolla_config
        tasks_from: settings
      vars:
        kolla_config_globals: "{{ testbed.declared.kolla_globals }}"
        kolla_config_user_dir: "{{ testbed.declared.kolla_settings_dir }}"
        kolla_config_region_globals: "{{ region.kolla_globals }}"
  roles:
    - role: weighbridge.lab.kolla_hosts
      kolla_hosts_settings: "{{ kolla_config_settings }}"
      kolla_hosts_bootstrap: "{{ testbed.declared.kolla_bootstrap }}"
      kolla_hosts_peers:
        all: "{{ region.kolla_servers }}"
        control: "{{ kolla_top_groups.control | select('in', groups) | map('extract', groups) | flatten }}"
        monitoring: "{{ kolla_top_groups.monitoring | select('in', groups) | map('extract', groups) | flatten }}"
      kolla_hosts_owner: "{{ testbed.name }}"
      kolla_hosts_has_passwords: >-
        {{ [region.kolla_dir, testbed.declared.kolla_settings_dir] | select | map('regex_replace', '$', '/passwords.yml') | select('file') is any }}
      kolla_hosts_is_compute: "{{ 'computes' in group_names }}"
  tasks:
    - name: Give lab hosts each other's names for RabbitMQ, as bootstrap-servers would
      ansible.builtin.copy:
        content: "127.0.0.1 localhost\n{% for name, address in testbed.lab_hosts.items() %}{{ address }} {{ name }}\n{% endfor %}"
        dest: /etc/hosts
        mode: "0644"
      when: testbed.on_lab_hosts and not testbed.declared.kolla_bootstrap

    - name: Make what the scheduler's container mounts
      ansible.builtin.include_role:
        name: weighbridge.lab.scheduler
        tasks_from: mounts
      vars:
        scheduler_installer: kolla
      when: "'controllers' in group_names"

    - name: Let aggregates be exclusive
      ansible.builtin.copy:
        content: "[scheduler]\nenable_isolated_aggregate_filtering = true\n"
        dest: /var/lib/nova-loadaware/conf.d/isolation.conf
        mode: "0644"
      when: "'controllers' in group_names"

- name: Kolla-Ansible
  hosts: localhost:&kolla_cloud
  gather_facts: false
  vars_files: [vars/regions.yml]
  tasks:
    - name: Deploy each region, that with Keystone first
      ansible.builtin.include_tasks: tasks/region_kolla.yml
      loop: "{{ testbed.regions | list }}"
      loop_control:
        loop_var: region_name

    - name: Note where each host is
      ansible.builtin.import_tasks: tasks/layout.yml
