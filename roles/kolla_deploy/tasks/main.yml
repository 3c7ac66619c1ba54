---
- name: Write the way to run Kolla-Ansible
  ansible.builtin.import_tasks: wrapper.yml

- name: Note what there is to deploy
  ansible.builtin.set_fact:
    kolla_deploy_wanted: "{{ kolla_deploy_inputs }}"
    kolla_deploy_earlier: "{{ kolla_deploy_done }}"

- name: Deploy
  when: kolla_deploy_wanted != kolla_deploy_earlier or kolla_deploy_bare_hosts | length > 0
  block:
    - name: Install the collection that prepares hosts
      ansible.builtin.command:
        argv:
          - "{{ kolla_deploy_bin }}/ansible-galaxy"
          - collection
          - install
          - --collections-path={{ kolla_deploy_dir }}/collections
          - "{{ kolla_deploy_collection or 'git+' ~ kolla_deploy_pinned.name ~ ',' ~ kolla_deploy_pinned.version }}"
        creates: "{{ kolla_deploy_dir }}/collections/ansible_collections/openstack/kolla"
      when: kolla_deploy_bootstrap | bool

    # Preparing a host again may restart its container engine, so only new hosts are.
    - name: Prepare the hosts
      ansible.builtin.include_tasks: bootstrap.yml
      when: kolla_deploy_bootstrap | bool

    - name: Check, deploy and fetch the credentials
      ansible.builtin.include_tasks: run.yml
      loop: "{{ [kolla_deploy_prechecks] + ([kolla_deploy_join_database] if kolla_deploy_earlier else []) + [['deploy'], ['post-deploy']] }}"
      loop_control:
        loop_var: kolla_deploy_command

    - name: Note what is deployed
      ansible.builtin.copy:
        content: "{{ kolla_deploy_wanted }}"
        dest: "{{ kolla_deploy_dir }}/deployed"
        mode: "0600"
