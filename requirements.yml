---
# The versions inside the pinned `ansible` package (locks/ansible.txt), which is where the kit gets them.
collections:
  - name: community.crypto
    version: 3.5.0
  - name: openstack.cloud
    version: 2.6.0
