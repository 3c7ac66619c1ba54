---
keystone_catalog_regions: {}
