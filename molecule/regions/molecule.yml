---
# inventories/regions: two regions, the first with two cells. .config/molecule/config.yml is the base.
scenario:
  name: regions
