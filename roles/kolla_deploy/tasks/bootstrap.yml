---
- name: Prepare the hosts that are new
  vars:
    kolla_deploy_record: "{{ kolla_deploy_dir }}/bootstrapped"
    kolla_deploy_prepared: "{{ lookup('file', kolla_deploy_record).split() if kolla_deploy_record is file else [] }}"
    kolla_deploy_new: "{{ kolla_deploy_hosts | difference(kolla_deploy_prepared) | union(kolla_deploy_bare_hosts) | sort }}"
    kolla_deploy_command: [bootstrap-servers, --limit, "{{ kolla_deploy_new | join(',') }}"]
  when: kolla_deploy_new | length > 0
  block:
    - name: Run bootstrap-servers
      ansible.builtin.import_tasks: run.yml

    - name: Note which hosts are prepared
      ansible.builtin.copy:
        content: "{{ kolla_deploy_hosts | sort | join(' ') }}"
        dest: "{{ kolla_deploy_record }}"
        mode: "0600"
