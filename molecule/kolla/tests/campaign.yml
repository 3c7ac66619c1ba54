format: 1
description: A web server arrives after a network neighbour, on a cloud that Kolla-Ansible deployed.
policies: [nova-default, headroom]
duration_s: 10
neighbours:
  - {name: network-neighbour, flavor: small, workload: network}
measured:
  - {name: web, flavor: small, workload: web}
