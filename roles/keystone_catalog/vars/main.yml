---
keystone_catalog_services:
  - {name: placement, type: placement, at: "8778"}
  - {name: glance, type: image, at: "9292"}
  - {name: neutron, type: network, at: "9696"}
  - {name: nova, type: compute, at: 8774/v2.1}
