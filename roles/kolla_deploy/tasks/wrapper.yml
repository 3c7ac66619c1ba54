---
- name: Write the way to run Kolla-Ansible
  ansible.builtin.template:
    src: "{{ item.key }}.j2"
    dest: "{{ kolla_deploy_dir }}/{{ item.key }}"
    mode: "{{ item.value }}"
  loop: "{{ {'kolla-ansible': '0700', 'ansible.cfg': '0600'} | dict2items }}"
