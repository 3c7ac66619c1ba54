---
# Kolla-Ansible on lab hosts, with images built from packages. .config/molecule/config.yml is the base.
scenario:
  name: kolla
