---
- name: Switch, unless another scheduler has failed
  when: scheduler_failures | length == 0
  block:
    - name: Install the plugin and the policy
      weighbridge.lab.scheduler_files:
        settings_file: "{{ scheduler_settings_file }}"
        state: present
        campaign: "{{ scheduler_campaign }}"
        settings: "{{ scheduler_checked.settings }}"
        plugin: "{{ scheduler_checked.plugin }}"
        site: "{{ omit if scheduler_in_kolla else scheduler_checked.site }}"
        uid: "{{ scheduler_checked.uid }}"
        gid: "{{ scheduler_checked.gid }}"
      register: scheduler_installed

    - name: Restart the scheduler
      ansible.builtin.import_tasks: restart.yml
      vars:
        scheduler_will_change: "{{ scheduler_installed is changed }}"

    - name: Confirm the policy
      ansible.builtin.import_tasks: ask.yml
      when: not ansible_check_mode
  rescue:
    - name: Note the failure
      ansible.builtin.set_fact:
        scheduler_failure: "{{ inventory_hostname }}: {{ ansible_failed_result.stderr | default('') or ansible_failed_result.msg }}"
