---
# What Kolla needs to run inside lab hosts. The kit reads this folder as it would a user's.
prechecks_enable_host_ntp_checks: false
set_sysctl: false
modules: []  # no kernel module is loaded
# No hard limit can be raised.
default_container_dimensions: {ulimits: {nofile: {soft: 16384, hard: 16384}}}
nova_libvirt_dimensions: "{{ default_container_dimensions }}"
haproxy_max_connections: 4000
haproxy_defaults_max_connections: 1000
nova_instance_datadir_volume: /var/lib/nova/instances  # the host's own capped disk
ovs_datapath: netdev
neutron_type_drivers: flat,vlan
neutron_tenant_network_types: vlan
neutron_agents_wrappers: false

# Two cores carry every host.
openstack_service_workers: 1
openstack_service_rpc_workers: 1
mariadb_innodb_log_file_size_mb: 96
default_container_healthcheck_interval: 120

# Their images need repositories other than Debian's.
enable_proxysql: false
enable_external_mariadb_load_balancer: true  # so HAProxy serves the database
proxysql_vip_prechecks: false  # or a new controller finds the database's port taken
enable_fluentd: false
enable_nova_ssh: false
nova_console: none
enable_prometheus_alertmanager: false
enable_prometheus_blackbox_exporter: false
enable_prometheus_cadvisor: false
enable_prometheus_memcached_exporter: false
enable_prometheus_mysqld_exporter: false
enable_prometheus_openstack_exporter: false
enable_prometheus_openstack_network_exporter: false
