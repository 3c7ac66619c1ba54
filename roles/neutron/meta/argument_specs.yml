---
argument_specs:
  main:
    short_description: Run Neutron's API and RPC server for flat networks on physnet1
    description: Takes the controller's address and the passwords from the variables of openstack_service.
