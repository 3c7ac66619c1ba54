---
- name: Ask, unless nothing will change
  when: not (consent_given | bool or ansible_check_mode)
  block:
    - name: Ask
      ansible.builtin.pause:
        prompt: "{{ consent_question }} Type yes to go on"
      register: consent_answer

    - name: Stop without a yes
      ansible.builtin.fail:
        msg: "Stopped before this: {{ consent_question }} To agree beforehand, add --yes, or -e consent_given=true to a playbook."
      when: consent_answer.user_input | default('') | trim | lower != 'yes'
