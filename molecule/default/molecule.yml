---
# The quick installer's lab. .config/molecule/config.yml is the base.
scenario:
  name: default
