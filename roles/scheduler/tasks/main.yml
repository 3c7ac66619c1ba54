---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Stop if a campaign has the scheduler
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    campaign: "{{ scheduler_campaign }}"
    state: free
  any_errors_fatal: true

- name: Check the container's volumes
  ansible.builtin.include_tasks: volumes.yml
  when: scheduler_in_kolla

- name: Read the present policy
  ansible.builtin.command:
    argv: [sed, -n, "1s/^# policy: //p", "{{ scheduler_settings_file }}"]
  register: scheduler_present
  changed_when: false
  failed_when: false
  check_mode: false

- name: Render the policy, and check that its classes load
  ansible.builtin.command:
    argv: "{{ scheduler_in_nova }}"
    stdin: "{{ scheduler_question | combine(scheduler_asked) | to_json }}"
    expand_argument_vars: false
    chdir: /
  vars:
    scheduler_asked:
      do: render
      policy: "{{ scheduler_policy or scheduler_present.stdout or 'nova-default' }}"
      definition: "{{ lookup('file', scheduler_definition_file) | from_json if scheduler_definition_file else none }}"
      installed: "{{ scheduler_home }}/active/{{ scheduler_settings_file | basename | splitext | first }}.zip"
      options: "{{ scheduler_options }}"
      plugin: "{{ scheduler_plugin }}"
      report_dir: "{{ scheduler_report_dir }}"
  register: scheduler_rendered
  changed_when: false
  failed_when: false
  check_mode: false
  no_log: true

- name: Stop if the policy is wrong
  ansible.builtin.fail:
    msg: "{{ scheduler_rendered.stderr or scheduler_rendered.msg }}"
  when: scheduler_rendered.rc != 0
  any_errors_fatal: true

- name: Stop if the policy would move VMs that cannot move
  ansible.builtin.fail:
    msg: "{{ scheduler_no_migration }}"
  when: scheduler_checked.rebalances and scheduler_no_migration != ''
  any_errors_fatal: true

# One at a time, so that the others go on serving, and stay as they are after a failure.
- name: Switch each scheduler
  ansible.builtin.include_tasks: switch.yml
  loop: "{{ ansible_play_hosts }}"
  loop_control:
    loop_var: scheduler_turn
  when: scheduler_turn == inventory_hostname

- name: Roll every scheduler back if one did not come up
  ansible.builtin.include_tasks: roll_back.yml
  when: scheduler_failures | length > 0

- name: Forget the earlier policy
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    state: kept

# During a campaign the service stays, and is off until the earlier policy is back.
- name: Install the rebalancer's service, or remove it
  ansible.builtin.include_tasks: "{{ 'rebalancer.yml' if scheduler_checked.rebalances else 'no_rebalancer.yml' }}"
  when: scheduler_campaign == ''

- name: Keep the settings
  ansible.builtin.import_tasks: keep.yml
