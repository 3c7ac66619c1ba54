---
- name: Prepare the hosts that are new
  vars:
    kolla_deploy_record: "{{ kolla_deploy_dir }}/bootstrapped"
    kolla_deploy_prepared: "{{ lookup('file', kolla_deploy_record).split() if kolla_deploy_record is file else [] }}"
    kolla_deploy_new: "{{ kolla_deploy_hosts | difference(kolla_deploy_prepared) | union(kolla_deploy_bare_hosts) | sort }}"
    kolla_deploy_old: "{{ kolla_deploy_hosts | difference(kolla_deploy_new) | sort }}"
    kolla_deploy_command: [bootstrap-servers, --limit, "{{ kolla_deploy_new | join(',') }}"]
  when: kolla_deploy_new | length > 0
  block:
    - name: Run bootstrap-servers
      ansible.builtin.import_tasks: run.yml

    # RabbitMQ needs each controller's name on all the others, and Kolla has written the names only on the new hosts.
    - name: Read the servers' names as Kolla wrote them
      ansible.builtin.command:
        argv: [sed, -n, "/^# BEGIN {{ kolla_deploy_names_mark }}/,/^# END/{/^#/!p}", "{{ kolla_deploy_names_file }}"]
      delegate_to: "{{ item }}"
      loop: "{{ kolla_deploy_new[:1] if kolla_deploy_old else [] }}"
      register: kolla_deploy_names
      changed_when: false

    - name: Give them to the hosts that were prepared earlier
      ansible.builtin.blockinfile:
        path: "{{ kolla_deploy_names_file }}"
        marker: "# {mark} {{ kolla_deploy_names_mark }}"
        block: "{{ kolla_deploy_names.results[0].stdout }}"
      delegate_to: "{{ item }}"
      become: true
      loop: "{{ kolla_deploy_old }}"
      when: kolla_deploy_names.results[0].stdout != ''

    - name: Note which hosts are prepared
      ansible.builtin.copy:
        content: "{{ kolla_deploy_hosts | sort | join(' ') }}"
        dest: "{{ kolla_deploy_record }}"
        mode: "0600"
