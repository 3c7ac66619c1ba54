---
- name: Check the user's own folder
  ansible.builtin.assert:
    that: not kolla_config_user_dir or kolla_config_user_dir is directory
    fail_msg: kolla_settings_dir {{ kolla_config_user_dir }} is not a folder.
    quiet: true

- name: Check that Prometheus will accept its scrape intervals
  ansible.builtin.import_tasks: settings.yml

- name: Make Kolla's folder
  ansible.builtin.file:
    path: "{{ kolla_config_dir }}/globals.d"
    state: directory
    mode: "0700"

- name: Write Kolla's groups and globals
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ kolla_config_dir }}/{{ item }}"
    mode: "0600"
  loop: [groups.ini, globals.yml]

- name: Write the inventory's settings
  ansible.builtin.copy:
    content: "{{ kolla_config_globals | to_nice_yaml }}"
    dest: "{{ kolla_config_dir }}/globals.d/inventory.yml"
    mode: "0600"
  diff: false

- name: Write the settings of the region and its cells
  ansible.builtin.template:
    src: layout.yml.j2
    dest: "{{ kolla_config_dir }}/globals.d/weighbridge.layout.yml"
    mode: "0600"
  diff: false

- name: Link the user's own settings
  ansible.builtin.import_tasks: links.yml

# Kolla takes them up only where it runs Alertmanager, and Grafana.
- name: Add the plugin's alert rules and dashboard
  weighbridge.lab.kolla_custom_config:
    folder: "{{ kolla_config_custom }}"
    own: "{{ kolla_config_own ~ '/config' if kolla_config_own else omit }}"
    added:
      prometheus/loadaware.rules: "{{ role_path }}/../prometheus/files/loadaware.rules"
      grafana/dashboards/loadaware.json: "{{ role_path }}/../prometheus/files/loadaware.json"

- name: Share the first region's passwords, as its Keystone is shared
  ansible.builtin.file:
    src: "{{ kolla_config_first_dir }}/passwords.yml"
    dest: "{{ kolla_config_dir }}/passwords.yml"
    state: link
    follow: false
  when: kolla_config_is_further and not kolla_config_own_passwords

- name: Make the passwords
  ansible.builtin.include_tasks: passwords.yml
  when: not kolla_config_own_passwords and (kolla_config_dir ~ '/passwords.yml') is not file
