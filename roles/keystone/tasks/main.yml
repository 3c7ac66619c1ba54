---
- name: Start memcached
  fresh_units:
    names: [memcached]

# In a file, the password stays out of the process list.
- name: Store the admin password for the bootstrap
  ansible.builtin.copy:
    content: OS_BOOTSTRAP_PASSWORD={{ openstack_service_passwords.admin }}
    dest: /etc/default/keystone-schema
    mode: "0600"
  no_log: true

- name: Run Keystone
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: keystone
    openstack_service_api: {module: keystone.wsgi.api, port: 5000}
    openstack_service_databases: {database: keystone}
    openstack_service_settings:
      cache: {enabled: true, backend: dogpile.cache.memcached, memcache_servers: "127.0.0.1:11211"}
      # The passwords are 32 random characters, so slow hashing would add nothing.
      identity: {password_hash_rounds: 4}
    openstack_service_schema:
      - keystone-manage db_sync
      - keystone-manage fernet_setup --keystone-user keystone --keystone-group keystone
      - keystone-manage credential_setup --keystone-user keystone --keystone-group keystone
      - >-
        keystone-manage bootstrap --bootstrap-region-id RegionOne
        --bootstrap-public-url http://{{ openstack_service_controller }}:5000/v3
