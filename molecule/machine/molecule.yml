---
# An emulated Debian 13 machine, in which the tests build the inventory's lab. .config/molecule/config.yml is the base.
ansible:
  playbooks:
    create: create.yml
    destroy: destroy.yml

scenario:
  name: machine
  test_sequence: [destroy, create, verify, destroy]
