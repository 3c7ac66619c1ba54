---
nova_compute_ovsdb: unix:/run/openvswitch/db.sock
nova_compute_privsep: {helper_command: privsep-helper --config-file /etc/nova/nova.conf}
