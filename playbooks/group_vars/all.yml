---
# What the inventory declares, handed to the roles. Users set nothing here.
lab:
  state_dir: /var/lib/weighbridge/{{ testbed_name }}
  run_dir: /run/weighbridge/{{ testbed_name }}
  cache_dir: "{{ lookup('env', 'WEIGHBRIDGE_CACHE') | default('/var/cache/weighbridge', true) }}"
  fabric: wb.{{ testbed_name }}
  cgroup: weighbridge-{{ testbed_name }}

controller_address: "{{ hostvars[groups.controllers | first].ansible_host }}"
compute_names: "{{ groups.computes | default([]) }}"
compute_capacities: >-
  {{ dict(compute_names | zip(compute_names | map('extract', hostvars) | map(attribute='capacity', default={}))) }}
passwords: "{{ lookup('file', lab.state_dir ~ '/passwords.json') | from_json }}"

openstack_service_controller: "{{ controller_address }}"
openstack_service_passwords: "{{ passwords }}"

# Plays that call the cloud's APIs run their modules inside the lab's network.
api_python: "{{ lab.state_dir }}/python"
api_environment:
  PLAYBOOK_PYTHON: "{{ ansible_playbook_python }}"
  OS_CLIENT_CONFIG_FILE: "{{ lab.state_dir }}/clouds.yaml"
  OS_CLOUD: "{{ testbed_name }}"
  no_proxy: "*"

# The windows are far shorter than the plugin's defaults: the lab scrapes every 5 s, and a trial lasts minutes.
lab_loadaware_options:
  prometheus_url: http://{{ controller_address }}:9090
  host_label: host
  refresh_interval: "2"
  sample_interval: "5"
  rate_window: "15"
  max_sample_age: "30"
  history_window: "30"
  vm_warmup: "45"
  cpu_cores: "{{ compute_capacities | capacity_option('cpu_cores') }}"
  # A lab host's reads and writes are capped apart, so its load is the larger of the two and not their sum.
  disk_iops_query: >-
    max by (host) (rate(node_disk_reads_completed_total[<rate_window>])
    > rate(node_disk_writes_completed_total[<rate_window>]) or rate(node_disk_writes_completed_total[<rate_window>]))
  disk_mbyte_s_query: >-
    max by (host) (rate(node_disk_read_bytes_total[<rate_window>])
    > rate(node_disk_written_bytes_total[<rate_window>]) or rate(node_disk_written_bytes_total[<rate_window>])) / 1e6
  disk_iops: "{{ compute_capacities | capacity_option('disk_iops') }}"
  disk_mbyte_s: "{{ compute_capacities | capacity_option('disk_mbyte_s') }}"
  net_mbit_s: "{{ compute_capacities | capacity_option('net_mbit_s') }}"
all_loadaware_options: "{{ lab_loadaware_options | combine(loadaware_options | default({}) | nova_strings) }}"
