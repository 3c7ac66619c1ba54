---
# Three servers for Kolla-Ansible. docs/kolla.md describes every key.
all:
  children:
    servers:
      vars:
        ansible_user: debian  # logs in with your ssh key, and may sudo without a password
        ansible_become: true
        # Kolla's own variables, here or for one host.
        network_interface: eth0  # has ansible_host's address
        neutron_external_interface: eth1  # has none: it carries the guests' network
      children:
        # A server may be in both groups. A compute's name here must be its host name.
        controllers:
          hosts:
            control1: {ansible_host: 192.0.2.10}
        computes:
          hosts:
            # A capacity is optional. Without one, disk load is busy time and network load is a share of the link's speed.
            compute1: {ansible_host: 192.0.2.11, capacity: {disk_iops: 20000, disk_mbyte_s: 500}}
            compute2: {ansible_host: 192.0.2.12}
    # Hosts that make the load. With none, this machine does.
    load_generators:
      hosts: {}
