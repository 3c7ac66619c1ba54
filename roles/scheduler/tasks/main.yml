---
- name: Install the plugin
  ansible.builtin.import_tasks: install.yml

- name: Read the present policy
  ansible.builtin.command:
    argv: [sed, -n, "1s/^# policy: //p", "{{ scheduler_settings_file }}"]
  register: scheduler_present
  changed_when: false
  failed_when: false
  check_mode: false

- name: Render the policy, and check that its classes load
  ansible.builtin.command:
    argv: ["{{ scheduler_python }}", -m, nova_loadaware.render, "{{ scheduler_policy or scheduler_present.stdout or 'nova-default' }}"]
    stdin: "{{ scheduler_options | to_json }}"
  register: scheduler_rendered
  changed_when: false
  failed_when: false
  check_mode: false
  no_log: true

- name: Stop if the policy is wrong
  ansible.builtin.fail:
    msg: "{{ scheduler_rendered.stderr or scheduler_rendered.msg }}"
  when: scheduler_rendered.rc != 0

- name: Write the policy
  ansible.builtin.copy:
    content: "{{ scheduler_rendered.stdout }}\n"
    dest: "{{ scheduler_settings_file }}"
    group: nova
    mode: "0640"
  diff: false

- name: Restart the scheduler if the plugin or the policy is newer
  fresh_units:
    names: ["{{ scheduler_unit }}"]
    files: ["{{ scheduler_settings_file }}", "{{ scheduler_installed_file }}"]

- name: Confirm the policy
  ansible.builtin.import_tasks: confirm.yml
