---
# The plugin's options for each kind of cloud, under the inventory's loadaware_options.
declared_capacities:
  cpu_cores: "{{ compute_capacities | capacity_option('cpu_cores') }}"
  disk_iops: "{{ compute_capacities | capacity_option('disk_iops') }}"
  disk_mbyte_s: "{{ compute_capacities | capacity_option('disk_mbyte_s') }}"
  net_mbit_s: "{{ compute_capacities | capacity_option('net_mbit_s') }}"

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
  # A lab host's reads and writes are capped apart, so its load is the larger of the two and not their sum.
  disk_iops_query: >-
    max by (host) (rate(node_disk_reads_completed_total[<rate_window>])
    > rate(node_disk_writes_completed_total[<rate_window>]) or rate(node_disk_writes_completed_total[<rate_window>]))
  disk_mbyte_s_query: >-
    max by (host) (rate(node_disk_read_bytes_total[<rate_window>])
    > rate(node_disk_written_bytes_total[<rate_window>]) or rate(node_disk_written_bytes_total[<rate_window>])) / 1e6

kolla_keystone_url: "{{ (lookup('file', kolla_dir ~ '/clouds.yaml') | from_yaml).clouds['kolla-admin-internal'].auth.auth_url }}"
kolla_internal_url: >-
  {{ kolla_keystone_url.split('//')[0] ~ '//' ~ topology_regions[region_name].kolla_globals.kolla_internal_vip_address
     if region_suffix else kolla_keystone_url }}
kolla_prometheus_port: "{{ (kolla_globals | default({})).prometheus_port | default(9091) }}"
kolla_loadaware_options:
  prometheus_url: "{{ kolla_internal_url | regex_replace('^(\\w+://(\\[.*\\]|[^:/]+)).*', '\\1') }}:{{ kolla_prometheus_port }}"
  prometheus_username: admin
  prometheus_password: "{{ (lookup('file', kolla_dir ~ '/passwords.yml') | from_yaml).prometheus_password }}"

all_loadaware_options: >-
  {{ declared_capacities | dict2items | selectattr('value') | items2dict
     | combine(lab_loadaware_options if cloud_kind == 'quick' else kolla_loadaware_options if cloud_kind == 'kolla' else {})
     | combine(loadaware_options | default({}) | nova_strings) }}
