---
kolla_hosts_mark: /var/lib/weighbridge-owner
