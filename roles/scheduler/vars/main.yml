---
scheduler_in_kolla: "{{ scheduler_installer == 'kolla' }}"
scheduler_home: /var/lib/nova-loadaware
# oslo.config reads this folder by itself, after nova.conf and for the scheduler alone.
scheduler_drop_ins: /etc/nova/nova-scheduler.conf.d
scheduler_container: nova_scheduler
scheduler_kolla_volumes: "{{ scheduler_state_dir | weighbridge.lab.kolla_volumes }}"
scheduler_service: "{{ scheduler_unit | regex_replace('\\.service$', '') }}.service"
scheduler_with_moves: "# with the rebalancer"
scheduler_rebalancer_file: >-
  /etc/systemd/system/loadaware-rebalancer{{ '' if scheduler_installation == 'policy' else '-' ~ scheduler_installation }}.service

scheduler_engine: "{{ scheduler_start.stdout | regex_findall('path=(\\S+)') | first if scheduler_in_kolla else '' }}"
# As Nova's user, so that nothing is left that the scheduler cannot write.
scheduler_nova_python: >-
  {{ ([scheduler_engine, 'exec', '--interactive', '--workdir=/', scheduler_container] if scheduler_in_kolla
      else ['runuser', '--user=' ~ scheduler_user, '--']) + [scheduler_python] }}
scheduler_in_nova: "{{ scheduler_nova_python + ['-c', lookup('file', 'in_nova.py')] }}"
scheduler_question:
  built_by_kit: "{{ scheduler_built_by_kit | bool }}"
  config_files: "{{ scheduler_config_files }}"
  settings_file: "{{ scheduler_drop_ins ~ '/' ~ scheduler_settings_file | basename if scheduler_in_kolla else scheduler_settings_file }}"

scheduler_plugin: "{{ (role_path ~ '/../../scheduler_plugin/nova_loadaware') | weighbridge.lab.zipped_package }}"
scheduler_checked: "{{ scheduler_rendered.stdout_lines | last | from_json }}"
scheduler_failures: "{{ ansible_play_hosts | map('extract', hostvars) | map(attribute='scheduler_failure', default='') | select | list }}"
