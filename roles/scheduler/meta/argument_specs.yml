---
argument_specs:
  main:
    short_description: Install the plugin, switch the policy and confirm that the running scheduler uses it
    options:
      scheduler_policy: {type: str, default: "", description: "The policy; empty keeps the present one, at first nova-default."}
      scheduler_options: {type: dict, default: {}, no_log: true, description: "The plugin's [loadaware] options, as strings."}
      scheduler_work_dir: &work_dir
        {type: path, required: true, description: A folder on this machine for the wheel and for scheduler.conf.}
      scheduler_python: {type: path, default: /opt/openstack/bin/python, description: Nova's Python.}
      scheduler_unit: {type: str, default: nova-scheduler, description: The scheduler's systemd unit.}
      scheduler_settings_file:
        {type: path, default: /etc/nova/nova-scheduler.conf.d/policy.conf, description: A file that the scheduler alone reads.}
      scheduler_report_dir: {type: path, default: /var/lib/nova, description: "Nova's [oslo_reports] log_dir."}
  confirm:
    short_description: Ask the running scheduler for its policy, and write its settings to scheduler.conf
    options:
      scheduler_work_dir: *work_dir
  explain:
    short_description: Explain a VM's placement from the schedulers' records, and write explanations.json
    options:
      scheduler_work_dir: *work_dir
      scheduler_state_dir: {type: path, default: /var/lib/nova/loadaware, description: "The plugin's state_dir."}
      scheduler_explain:
        type: dict
        required: true
        description: What Nova's API says.
        options:
          instance: {type: str, required: true, description: The VM's UUID.}
          host: {type: str, required: true, description: Its host; empty if it has none.}
          computes: {type: list, elements: str, required: true, description: Every compute.}
