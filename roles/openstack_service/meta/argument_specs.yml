---
argument_specs:
  main:
    short_description: Configure one OpenStack service from /opt/openstack and queue its systemd units
    options:
      openstack_service_controller: {type: str, required: true, description: The controller's address.}
      openstack_service_region: {type: str, default: RegionOne, description: The region whose endpoints it calls.}
      openstack_service_keystone: {type: str, description: Keystone's address; by default the controller's.}
      openstack_service_queue: {type: str, description: RabbitMQ's address; by default the controller's.}
      openstack_service_passwords: {type: dict, required: true, no_log: true, description: What the credentials role made.}
      openstack_service_name: {type: str, required: true, description: "Names the folders, the database and NAME.conf."}
      openstack_service_conf_name: {type: str, description: Its settings file; by default NAME.conf.}
      openstack_service_user: {type: str, description: Runs the units; by default an account named as the service.}
      openstack_service_settings: {type: dict, default: {}, no_log: true, description: Sections of NAME.conf.}
      openstack_service_databases: {type: dict, default: {}, description: The database for each section that names one.}
      openstack_service_logins: {type: list, elements: str, default: [], description: Sections that log in to Keystone.}
      openstack_service_messaging: {type: bool, default: false, description: Whether it uses RabbitMQ.}
      openstack_service_shipped_files:
        {type: list, elements: str, default: [], description: Files of its package that it reads from /etc/NAME.}
      openstack_service_schema: {type: list, elements: str, default: [], description: Commands run once before it starts.}
      openstack_service_api:
        type: dict
        description: Its WSGI application, served as the unit NAME-api.
        options:
          module: {type: str, required: true, description: The module that holds the application.}
          port: {type: int, required: true, description: The port.}
          keep_alive_s: {type: int, description: How long an idle connection stays open; 75 by default.}
      openstack_service_daemons: {type: dict, default: {}, description: The command of each further unit.}
      openstack_service_after: {type: list, elements: str, default: [], description: Units that start first.}
      openstack_service_watched_files:
        {type: list, elements: path, default: [], description: Other files whose change restarts its units.}
