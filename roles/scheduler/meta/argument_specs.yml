---
argument_specs:
  main:
    short_description: Install the plugin, switch the policy and confirm it on every scheduler, or roll back
    options:
      scheduler_policy: {type: str, default: "", description: "The policy; empty keeps the present one, at first nova-default."}
      scheduler_definition_file:
        type: str
        default: ""
        description: In place of that, a policy file as `weighbridge policy pack` prints it, on this machine.
      scheduler_kept_from: {type: str, default: "", description: The host whose confirmed settings are kept; by default the first.}
      scheduler_options: &options {type: dict, default: {}, no_log: true, description: "The plugin's [loadaware] options, as strings."}
      scheduler_work_dir: &work_dir {type: path, required: true, description: A folder on this machine for scheduler.conf.}
      scheduler_built_by_kit:
        type: bool
        default: false
        description: True adds the kit's filters and starts from Nova's stock weighers. False keeps the cloud's own of both.
      scheduler_campaign: &campaign
        type: str
        default: ""
        description: The campaign that this is done for. Until its files are restored, nothing else may change the scheduler.
      scheduler_no_migration: {type: str, default: "", description: "Why this cloud's VMs cannot migrate; with it, +rebalance is refused."}
      scheduler_installer: {type: str, choices: [systemd, kolla], default: systemd, description: How the scheduler is run.}
      scheduler_installation:
        type: str
        default: policy
        description: Names the files that are added. Installations of different names are removed apart.
      scheduler_python: {type: path, description: "Nova's Python: by default Kolla's, or /opt/openstack/bin/python."}
      scheduler_unit: {type: str, description: "The scheduler's systemd unit: by default Kolla's, or nova-scheduler."}
      scheduler_user: {type: str, default: nova, description: The account that a systemd scheduler runs under.}
      scheduler_config_files:
        {type: list, elements: path, default: [], description: "The scheduler's own --config-file arguments, if it has any."}
      scheduler_settings_file:
        type: path
        description: A file of the kit's own that the scheduler alone reads; by default in /etc/nova/nova-scheduler.conf.d.
      scheduler_report_dir: {type: path, default: /var/lib/nova, description: Where the scheduler may write a report.}
  mounts:
    short_description: Make what Kolla's scheduler container mounts, before that container is made
    options: {}
  remove:
    short_description: Take the plugin and the policy away, and wait until the scheduler answers without them
    options:
      scheduler_work_dir: *work_dir
  restore:
    short_description: Put back the files that a campaign found, whichever campaign it was unless one is named
    options:
      scheduler_work_dir: *work_dir
      scheduler_campaign: *campaign
  own:
    short_description: Read the cloud's own filters and weighers into scheduler_own
    options: {}
  rebalance:
    short_description: Take one turn of the rebalancer, and put its outcome in scheduler_rebalancing
    options:
      scheduler_apply: {type: bool, default: false, description: Whether the moves are made.}
      scheduler_options: *options
  question:
    short_description: Put a question of files/in_nova.py to Nova's Python, and its answer in scheduler_answer
    options:
      scheduler_asked: {type: dict, required: true, description: "The question, such as {do: sections}."}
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
