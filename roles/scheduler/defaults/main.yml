---
scheduler_policy: ""
scheduler_options: {}
scheduler_python: /opt/openstack/bin/python
scheduler_unit: nova-scheduler
scheduler_settings_file: /etc/nova/nova-scheduler.conf.d/policy.conf
scheduler_report_dir: /var/lib/nova
scheduler_state_dir: /var/lib/nova/loadaware
