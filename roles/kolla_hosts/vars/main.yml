---
kolla_hosts_mark: /var/lib/weighbridge-owner

kolla_hosts_guarded: >-
  {{ ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['kolla_hosts_survey', 'firewalls'])) | selectattr(1)
     | map('first') | select('in', kolla_hosts_peers.all) | reject('eq', inventory_hostname) | list }}
kolla_hosts_control_ports: >-
  {{ ['keystone_internal_port', 'placement_api_port', 'glance_api_port', 'neutron_server_port'] | map('extract', kolla_hosts_settings) | list }}

# A claim shows that the user has agreed before.
kolla_hosts_notices: >-
  {% for host in ansible_play_hosts | sort if hostvars[host].kolla_hosts_found.owner != kolla_hosts_owner -%}
  {% for notice in hostvars[host].kolla_hosts_survey.notices %}On {{ host }}, {{ notice }}. {% endfor -%}
  {% endfor %}
