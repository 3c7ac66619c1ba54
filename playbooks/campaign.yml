---
# -e campaign=NAME_OR_FILE -e campaign_out=FOLDER, and UNIXBENCH in the environment if need be.
# Timed work is Python's, so this only starts it.
- name: Campaign
  hosts: localhost
  gather_facts: false
  vars:
    # `weighbridge shell` names its Python, since the launcher can install nothing from inside a lab.
    python: "{{ lookup('env', 'WEIGHBRIDGE_PYTHON') }}"
  tasks:
    - name: Run the campaign on the lab as it is
      ansible.builtin.command:
        argv: "{{ ([python, '-P', '-m'] if python else [])
                  + ['weighbridge', 'run', campaign | default('quick'), '--no-up', '--inventory', ansible_inventory_sources | first]
                  + (['--out', campaign_out] if campaign_out is defined else [])
                  + (['--yes'] if consent_given | default(false) | bool else []) }}"
        chdir: "{{ lookup('env', 'PWD') }}"
      environment:
        PATH: "{{ playbook_dir | dirname }}:{{ lookup('env', 'PATH') }}"
      register: campaign_run
      changed_when: true

    - name: Show the results
      ansible.builtin.debug:
        var: campaign_run.stdout
