---
weighbridge_format: 1
testbed_name: molecule-kolla
testbed_cloud: kolla
testbed_management_subnet: 10.77.0.0/24
testbed_guest_subnet: 10.78.0.0/24

# bootstrap-servers needs a collection that no package holds, and tests fetch nothing else.
kolla_deploy_collection: "{{ lookup('env', 'WEIGHBRIDGE_TEST_KOLLA_COLLECTION') }}"
kolla_bootstrap: "{{ kolla_deploy_collection != '' }}"
consent_given: true  # to bootstrap-servers replacing Docker's settings
kolla_settings_dir: "{{ hostvars.controller.inventory_dir }}/../settings"
kolla_globals:
  kolla_base_distro: debian
  kolla_container_engine: docker
  docker_apt_package: docker.io
  enable_docker_repo: false
  kolla_internal_vip_address: 10.77.0.9
  docker_registry: localhost
  docker_namespace: weighbridge
  openstack_tag: lab
  prometheus_scrape_interval: 10s  # no less than Kolla's time-out
  prometheus_libvirt_exporter_interval: 10s

guest_access:
  via: jump
  jump_host: generator
  allowed_from: [10.78.0.0/24]

# Only the windows are the lab's: the queries and the host label are the plugin's defaults.
loadaware_options:
  refresh_interval: 2
  sample_interval: 10
  rate_window: 30
  max_sample_age: 45
  history_window: 40
  guest_interval: 30
  vm_warmup: 45
