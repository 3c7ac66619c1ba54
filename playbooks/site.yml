---
- name: Build the machines and the cloud
  ansible.builtin.import_playbook: testbed.yml

- name: Install the plugin and the policy
  ansible.builtin.import_playbook: scheduler.yml

- name: Make the cloud match the declared topology
  ansible.builtin.import_playbook: topology.yml

- name: Prove that the cloud is ready
  ansible.builtin.import_playbook: ready.yml
