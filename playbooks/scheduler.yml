---
# -e scheduler_policy=NAME switches the policy; without it the present one stays.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: [layout, options, logins]

- name: Scheduler policy
  hosts: controllers
  gather_facts: false
  any_errors_fatal: true
  vars:
    region: "{{ testbed.regions[testbed.layout.hosts[inventory_hostname].region] }}"
  vars_files: [vars/scheduler.yml]
  pre_tasks:
    - name: Refuse a policy that would measure nothing
      ansible.builtin.fail:
        msg: nova-metrics needs each host's own CPU metric, and that of lab hosts is machine-wide.
      when: testbed.on_lab and scheduler_policy | default('') is match('nova-metrics')

    - name: Ask first
      ansible.builtin.include_role:
        name: weighbridge.lab.consent
      vars:
        consent_question: This restarts the schedulers of {{ testbed.name }}, and changes where every tenant's VMs are placed.
      when: testbed.kind == 'existing'
  roles:
    - role: weighbridge.lab.scheduler
      scheduler_options: "{{ (region.trial_options if scheduler_campaign else region.options) | combine(trial_options | default({})) }}"
