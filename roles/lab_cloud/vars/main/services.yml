---
lab_cloud_stores:
  - {unit: mariadb, group: mysql, files: [/etc/mysql/accounts.sql, /etc/mysql/mariadb.conf.d/90-openstack.cnf]}
  - {unit: rabbitmq-server, group: rabbitmq, files: [/etc/rabbitmq/rabbitmq.conf, /etc/rabbitmq/rabbitmq-env.conf]}

lab_cloud_catalog:
  - {name: placement, type: placement, at: "8778"}
  - {name: glance, type: image, at: "9292"}
  - {name: neutron, type: network, at: "9696"}
  - {name: nova, type: compute, at: 8774/v2.1}

# What an entry of lab_cloud_services may set.
lab_cloud_usual:
  name: "{{ lab_cloud_chosen }}"  # of its folders and its database account
  user: "{{ lab_cloud_chosen }}"
  conf_name: ""  # by default NAME.conf
  api: {}  # the WSGI module and the port of the unit NAME-api
  daemons: {}  # the command of each further unit
  databases: {}  # the database of each section that names one
  more_databases: []  # those that no section names
  logins: []  # the sections that log in to Keystone
  messaging: false
  queue: "{{ lab_cloud_testbed.addresses[lab_cloud_cell.controllers.0] }}"  # RabbitMQ's address
  shipped_files: []  # files of its package that it reads from /etc/NAME
  watched_files: []  # other files whose change restarts it
  schema: []  # commands that run once, before it starts
  after: []  # units that start first
  settings: {}

lab_cloud_services:
  keystone:
    api: {module: keystone.wsgi.api, port: 5000}
    databases: {database: keystone}
    schema:
      - keystone-manage db_sync
      - keystone-manage fernet_setup --keystone-user keystone --keystone-group keystone
      - keystone-manage credential_setup --keystone-user keystone --keystone-group keystone
      - keystone-manage bootstrap --bootstrap-region-id {{ lab_cloud_place.region }} --bootstrap-public-url http://{{ lab_cloud_keystone }}:5000/v3
    settings:
      cache: {enabled: true, backend: dogpile.cache.memcached, memcache_servers: "127.0.0.1:11211"}
      # The passwords are 32 random characters, so slow hashing would add nothing.
      identity: {password_hash_rounds: 4}

  neutron:
    api: {module: neutron.wsgi.api, port: 9696}
    daemons: {neutron-rpc-server: neutron-rpc-server --config-file /etc/neutron/neutron.conf}
    databases: {database: neutron}
    logins: [keystone_authtoken, nova]
    messaging: true
    shipped_files: [api-paste.ini]
    schema: [neutron-db-manage --config-file /etc/neutron/neutron.conf upgrade heads]
    settings:
      DEFAULT: {core_plugin: ml2, service_plugins: "", rpc_workers: 1, rpc_state_report_workers: 0}
      ml2: {type_drivers: "flat,vlan", tenant_network_types: "", mechanism_drivers: openvswitch}
      ml2_type_flat: {flat_networks: physnet1}
      ml2_type_vlan: {network_vlan_ranges: physnet1}
      securitygroup: {enable_security_group: false}
      quotas: {quota_port: -1}

  placement:
    # nova-scheduler connects before it forks, so its workers would share a connection that stayed open.
    api: {module: placement.wsgi.api, port: 8778, keep_alive_s: 0}
    databases: {placement_database: placement}
    logins: [keystone_authtoken]
    schema: [placement-manage db sync]

  glance:
    conf_name: glance-api.conf
    api: {module: glance.wsgi.api, port: 9292}
    databases: {database: glance}
    logins: [keystone_authtoken]
    shipped_files: [glance-api-paste.ini]
    schema: [glance-manage db_sync]
    settings:
      DEFAULT: {enabled_backends: "fs:file"}
      paste_deploy: {flavor: keystone}
      glance_store: {default_backend: fs}
      fs: {filesystem_store_datadir: /var/lib/glance/images}
      os_glance_staging_store: {filesystem_store_datadir: /var/lib/glance/staging}
      os_glance_tasks_store: {filesystem_store_datadir: /var/lib/glance/tasks}

  nova:
    api: {module: nova.wsgi.osapi_compute, port: 8774}
    daemons: {nova-conductor: nova-conductor, nova-scheduler: nova-scheduler}
    databases: {database: nova, api_database: nova_api}
    more_databases: [nova_cell0]
    logins: [keystone_authtoken, placement, neutron, service_user]
    messaging: true
    shipped_files: [api-paste.ini]
    after: [keystone-api.service, placement-api.service]
    schema:
      - nova-manage api_db sync
      - nova-manage cell_v2 map_cell0
      - nova-manage db sync
      - nova-manage cell_v2 create_cell --name {{ lab_cloud_place.cell }}
    settings:
      DEFAULT: {my_ip: "{{ lab_cloud_address }}", state_path: /var/lib/nova, periodic_fuzzy_delay: 0}
      conductor: {workers: 1}
      service_user: {send_service_user_token: true}  # or a build fails when its user's token expires
      glance: {region_name: "{{ lab_cloud_place.region }}"}
      # A cell whose database is down would otherwise hold every request up for a minute.
      database: {max_retries: 1, retry_interval: 1}
      scheduler: {workers: 1, enable_isolated_aggregate_filtering: true}
      quota: {driver: nova.quota.NoopQuotaDriver}
      vnc: {enabled: false}
      # A report from the running scheduler is how a policy is confirmed.
      oslo_reports: {log_dir: /var/lib/nova}

  # It has no way to the API's database, so a cell that fails takes nothing else with it.
  cell_conductor:
    name: nova
    user: nova
    daemons: {nova-conductor: nova-conductor}
    databases: {database: nova}
    logins: [placement, neutron]
    messaging: true
    schema: [nova-manage db sync --local_cell]
    settings:
      DEFAULT: {my_ip: "{{ lab_cloud_address }}", state_path: /var/lib/nova}
      conductor: {workers: 1}

  neutron_agent:
    name: neutron
    user: root
    daemons: {neutron-openvswitch-agent: neutron-openvswitch-agent --config-file /etc/neutron/neutron.conf}
    messaging: true
    queue: "{{ lab_cloud_region.address }}"
    after: [openvswitch-switch.service]
    settings:
      ovs: {datapath_type: netdev, bridge_mappings: "physnet1:br-data", ovsdb_connection: &ovsdb "unix:/run/openvswitch/db.sock"}
      agent: {tunnel_types: "", root_helper: env, polling_interval: 1}
      securitygroup: {firewall_driver: noop, enable_security_group: false}
      privsep: {helper_command: privsep-helper --config-file /etc/neutron/neutron.conf}

  nova_compute:
    name: nova
    user: root
    daemons: {nova-compute: nova-compute}
    logins: [placement, neutron, service_user]
    messaging: true
    after: [libvirtd.service, openvswitch-switch.service]
    # When libvirt restarts under it, nova-compute disables itself for up to a minute.
    watched_files: [/etc/libvirt/qemu.conf, /etc/libvirt/libvirtd.conf, "{{ lab_cloud_hook }}", "{{ lab_cloud_container_driver }}"]
    settings:
      DEFAULT:
        my_ip: "{{ lab_cloud_address }}"
        state_path: /var/lib/nova
        compute_driver: "{{ 'container_guests.Driver' if lab_cloud_driver == 'lxc' else 'libvirt.LibvirtDriver' }}"
        force_config_drive: true
        flat_injected: true
        force_raw_images: false
        reserved_host_memory_mb: "{{ lab_cloud_machine_mb.stdout | int - lab_cloud_capacity.ram_mb }}"
        ram_allocation_ratio: 1.0
      glance: {region_name: "{{ lab_cloud_place.region }}"}
      # From a further cell, neither the scheduler's queue nor the API's database can be reached.
      filter_scheduler: {track_instance_changes: "{{ not lab_cloud_in_further_cell }}"}
      workarounds: {disable_group_policy_check_upcall: "{{ lab_cloud_in_further_cell }}"}
      libvirt: "{{ lab_cloud_libvirt[lab_cloud_testbed.virt_type] | combine({'live_migration_inbound_addr': lab_cloud_address}) }}"
      # The target has no tap until the guest arrives, so Neutron would never report the port.
      compute: {live_migration_wait_for_vif_plug: false}
      container_guests: {cpu_cores: "{{ lab_cloud_capacity.cpu_cores }}"}
      vnc: {enabled: false}
      service_user: {send_service_user_token: true}
      os_vif_ovs: {ovsdb_connection: *ovsdb}
      nova_sys_admin: &privsep {helper_command: privsep-helper --config-file /etc/nova/nova.conf}
      vif_plug_ovs_privileged: *privsep
      privsep_osbrick: *privsep

lab_cloud_libvirt:
  qemu: {virt_type: qemu, cpu_mode: none, tb_cache_size: 128}
  kvm: {virt_type: kvm, cpu_mode: host-passthrough}
  lxc: {virt_type: lxc, cpu_mode: none}
lab_cloud_driver: "{{ 'lxc' if lab_cloud_testbed.virt_type == 'lxc' else 'qemu' }}"
lab_cloud_hook: /etc/libvirt/hooks/{{ lab_cloud_driver }}
# Nova looks for a driver only in nova.virt.
lab_cloud_container_driver: /opt/openstack/lib/python3.13/site-packages/nova/virt/container_guests.py

lab_cloud_etc: /etc/{{ lab_cloud_service.name }}
lab_cloud_conf: "{{ lab_cloud_etc }}/{{ lab_cloud_service.conf_name or lab_cloud_service.name ~ '.conf' }}"
lab_cloud_api_command: >-
  gunicorn --workers 1 --threads 8 --timeout 300 --graceful-timeout 5
  --keep-alive {{ lab_cloud_service.api.keep_alive_s | default(75) }}
  --bind {{ lab_cloud_address }}:{{ lab_cloud_service.api.port }}
  --pythonpath {{ lab_cloud_etc }} service_wsgi:application
lab_cloud_units: >-
  {{ lab_cloud_service.daemons | combine({lab_cloud_service.name ~ '-api': lab_cloud_api_command} if lab_cloud_service.api else {}) }}
