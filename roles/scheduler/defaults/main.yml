---
scheduler_policy: ""
scheduler_definition_file: ""
scheduler_kept_from: ""
scheduler_options: {}
scheduler_built_by_kit: false
scheduler_apply: false
scheduler_no_migration: ""
scheduler_campaign: ""
scheduler_installer: systemd
scheduler_installation: policy
scheduler_python: "{{ '/var/lib/kolla/venv/bin/python' if scheduler_in_kolla else '/opt/openstack/bin/python' }}"
scheduler_unit: "{{ 'kolla-nova_scheduler-container' if scheduler_in_kolla else 'nova-scheduler' }}"
scheduler_user: nova
scheduler_config_files: []
scheduler_settings_file: "{{ scheduler_home ~ '/conf.d' if scheduler_in_kolla else scheduler_drop_ins }}/{{ scheduler_installation }}.conf"
scheduler_report_dir: /var/lib/nova
scheduler_state_dir: /var/lib/nova/loadaware
