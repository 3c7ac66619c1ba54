---
- name: Make the mounted folders
  ansible.builtin.import_tasks: mounts.yml

- name: Read what the container mounts
  ansible.builtin.command:
    argv: ["{{ scheduler_engine }}", container, inspect, "{{ scheduler_container }}"]
  register: scheduler_inspected
  changed_when: false
  check_mode: false

- name: Stop if the container would not see the plugin
  ansible.builtin.fail:
    msg: |
      {{ scheduler_container }} on {{ inventory_hostname }} lacks the plugin's volumes. Add these to your Kolla settings, run
      `kolla-ansible reconfigure --tags nova`, and try again. They are empty until a policy is set.
      {{ {'nova_scheduler_extra_volumes': scheduler_kolla_volumes} | to_nice_yaml(width=200) }}
  when: >-
    scheduler_kolla_volumes | map('split', ':') | map('first')
    | difference((scheduler_inspected.stdout | from_json)[0].Mounts | map(attribute='Source')) | length > 0
