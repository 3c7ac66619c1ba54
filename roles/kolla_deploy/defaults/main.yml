---
kolla_deploy_bootstrap: true
kolla_deploy_collection: ""
kolla_deploy_test_images: false
kolla_deploy_prefix: []
kolla_deploy_watched: []
kolla_deploy_bare_hosts: []
kolla_deploy_hosts: "{{ groups.controllers | union(groups.computes) }}"
