---
- name: Roll back
  block:
    - name: Put the earlier plugin and policy back
      weighbridge.lab.scheduler_files:
        settings_file: "{{ scheduler_settings_file }}"
        state: undone

    - name: Bring the scheduler up as it was
      ansible.builtin.import_tasks: revive.yml
  rescue:
    - name: Say that the roll-back failed too
      ansible.builtin.fail:
        msg: |-
          {{ scheduler_failures | join('\n') }}
          The earlier files are back, but the scheduler on {{ inventory_hostname }} does not run with them either:
          {{ ansible_failed_result.stderr | default('') or ansible_failed_result.msg }}

- name: Say why the policy was not switched
  ansible.builtin.fail:
    msg: |-
      The switch was rolled back, and the scheduler runs as it did before.
      {{ scheduler_failures | join('\n') }}
