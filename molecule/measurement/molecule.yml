---
# The roles that measure: calibrate, and unixbench with its stand-in. .config/molecule/config.yml is the base.
ansible:
  playbooks:
    create: ../../playbooks/site.yml
    converge: converge.yml

scenario:
  name: measurement
  test_sequence: [destroy, syntax, create, converge, idempotence, verify, destroy]
