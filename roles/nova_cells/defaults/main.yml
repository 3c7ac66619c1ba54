---
nova_cells_manage: runuser --user=nova -- /opt/openstack/bin/nova-manage --config-file /etc/nova/nova.conf
