---
- name: Find what the server has that Kolla would change or be stopped by
  weighbridge.lab.kolla_server:
    settings: "{{ kolla_hosts_settings }}"
    bootstrap: "{{ kolla_hosts_bootstrap | bool and kolla_hosts_is_bare }}"
  register: kolla_hosts_survey

- name: Refuse to let Docker's packages displace others
  ansible.builtin.fail:
    msg: >-
      Nothing was changed: on {{ inventory_hostname }}, installing Docker CE would remove {{ kolla_hosts_survey.displaced | join(', ') }}.
      Set kolla_container_engine to podman, or to keep the distribution's Docker set docker_apt_package to docker.io
      and enable_docker_repo to false.
  when: kolla_hosts_survey.displaced | length > 0

- name: Try the ports that this server needs behind a firewall
  weighbridge.lab.admitted_ports:
    address: "{{ hostvars[item].kolla_hosts_survey.address }}"
    ports: "{{ kolla_hosts_ports }}"
  vars:
    kolla_hosts_ports: >-
      {{ (kolla_hosts_control_ports if kolla_hosts_is_compute and item in kolla_hosts_peers.control else [])
         + ([kolla_hosts_settings.prometheus_node_exporter_port] if inventory_hostname in kolla_hosts_peers.monitoring else []) }}
  loop: "{{ kolla_hosts_guarded }}"
  when: kolla_hosts_ports | length > 0 and hostvars[item].kolla_hosts_survey.address != ''
  register: kolla_hosts_tried

- name: Refuse a firewall that would stop the deploy
  ansible.builtin.fail:
    msg: >-
      Nothing was changed: {{ hostvars[item.item].kolla_hosts_survey.firewalls | join(' or ') }} on {{ item.item }} keeps
      {{ inventory_hostname }} from TCP port {{ item.blocked | join(', ') }}. Let the servers reach each other on every port, or set
      disable_firewall to true in kolla_globals, and Kolla switches ufw or firewalld off.
  loop: "{{ kolla_hosts_tried.results | default([]) | selectattr('blocked', 'defined') | selectattr('blocked') }}"
  loop_control:
    label: "{{ item.item }}"

- name: Ask before a server that has settings of its own is taken
  ansible.builtin.import_role:
    name: weighbridge.lab.consent
  vars:
    consent_question: "{{ kolla_hosts_notices | trim }}"
  when: kolla_hosts_notices is truthy  # an empty template gives None
