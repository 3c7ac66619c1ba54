---
# oslo.config reads this folder by itself, for the scheduler alone.
- name: Make the folder for the scheduler's policy
  ansible.builtin.file:
    path: /etc/nova/nova-scheduler.conf.d
    state: directory
    mode: "0755"

- name: Run Nova
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: nova
    openstack_service_api: {module: nova.wsgi.osapi_compute, port: 8774}
    openstack_service_daemons: {nova-conductor: nova-conductor, nova-scheduler: nova-scheduler}
    openstack_service_databases: {database: nova, api_database: nova_api}
    openstack_service_logins: [keystone_authtoken, placement, neutron, service_user]
    openstack_service_messaging: true
    openstack_service_shipped_files: [api-paste.ini]
    openstack_service_after: [keystone-api.service, placement-api.service]
    openstack_service_schema:
      - nova-manage api_db sync
      - nova-manage cell_v2 map_cell0
      - nova-manage db sync
      - nova-manage cell_v2 create_cell --name cell1
    openstack_service_settings:
      DEFAULT:
        my_ip: "{{ openstack_service_controller }}"
        state_path: /var/lib/nova
        periodic_fuzzy_delay: 0
      conductor: {workers: 1}
      service_user: {send_service_user_token: true}  # or a build fails when its user's token expires
      glance: {region_name: "{{ openstack_service_region }}"}
      # A cell whose database is down would otherwise hold every request up for a minute.
      database: {max_retries: 1, retry_interval: 1}
      scheduler:
        workers: 1
        enable_isolated_aggregate_filtering: true
      quota: {driver: nova.quota.NoopQuotaDriver}
      vnc: {enabled: false}
      # A report from the running scheduler is how a policy is confirmed.
      oslo_reports: {log_dir: /var/lib/nova}
