---
# The versions inside the pinned `ansible` package (locks/ansible.txt), which is where the kit gets them.
collections:
  - name: community.crypto
    version: 3.5.0
  - name: community.general
    version: 13.5.0
  - name: openstack.cloud
    version: 2.6.0
  # Not in that package. Only `kolla-ansible bootstrap-servers` needs it, and the kit installs it just before.
  - name: https://opendev.org/openstack/ansible-collection-kolla
    type: git
    version: stable/2026.2
