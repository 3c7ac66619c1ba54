---
openstack_service_user: "{{ openstack_service_name }}"
openstack_service_region: RegionOne
openstack_service_keystone: "{{ openstack_service_controller }}"
openstack_service_queue: "{{ openstack_service_controller }}"
openstack_service_settings: {}
openstack_service_databases: {}
openstack_service_logins: []
openstack_service_messaging: false
openstack_service_shipped_files: []
openstack_service_schema: []
openstack_service_daemons: {}
openstack_service_after: []
openstack_service_watched_files: []
openstack_service_conf_name: "{{ openstack_service_name }}.conf"
