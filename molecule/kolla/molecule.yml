---
# Kolla-Ansible on lab hosts, with images built from packages. .config/molecule/config.yml is the base.
scenario:
  name: kolla
  # The last tests destroy the cloud, so a plain `molecule verify` leaves them out.
  test_sequence: [destroy, syntax, converge, idempotence, verify, verify last, destroy]
