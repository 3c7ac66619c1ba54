---
# A cloud that the kit did not build. docs/existing.md describes every key.
all:
  vars:
    ansible_user: debian  # logs in with your ssh key, and may sudo without a password
  children:
    # Every host that runs nova-scheduler. Computes are read from Nova, and the kit logs in to none.
    controllers:
      vars:
        ansible_become: true
      hosts:
        control1: {ansible_host: 192.0.2.10}
    # Hosts that make the load. With none, this machine does.
    load_generators:
      vars:
        ansible_become: true
      hosts: {}
