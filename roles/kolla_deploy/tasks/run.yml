---
- name: Run kolla-ansible {{ kolla_deploy_command[0] }}
  ansible.builtin.command:
    argv: "{{ [kolla_deploy_dir ~ '/kolla-ansible'] + kolla_deploy_command }}"
  register: kolla_deploy_ran
  changed_when: true
  failed_when: false

- name: Say why it failed
  ansible.builtin.fail:
    msg: |-
      kolla-ansible {{ kolla_deploy_command[0] }} failed; its log is {{ kolla_deploy_log }}.
      {{ (kolla_deploy_ran.stdout.split('TASK [') | select('search', '(?m)^(fatal|failed): ') | last | default(kolla_deploy_ran.stderr))[:3000] }}
  when: kolla_deploy_ran.rc != 0
