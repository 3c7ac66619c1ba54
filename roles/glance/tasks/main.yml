---
- name: Run Glance
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: glance
    openstack_service_conf_name: glance-api.conf
    openstack_service_api: {module: glance.wsgi.api, port: 9292}
    openstack_service_databases: {database: glance}
    openstack_service_logins: [keystone_authtoken]
    openstack_service_shipped_files: [glance-api-paste.ini]
    openstack_service_schema: [glance-manage db_sync]
    openstack_service_settings:
      DEFAULT: {enabled_backends: "fs:file"}
      paste_deploy: {flavor: keystone}
      glance_store: {default_backend: fs}
      fs: {filesystem_store_datadir: /var/lib/glance/images}
      os_glance_staging_store: {filesystem_store_datadir: /var/lib/glance/staging}
      os_glance_tasks_store: {filesystem_store_datadir: /var/lib/glance/tasks}
