---
argument_specs:
  main:
    short_description: Run Glance with a file store
    description: Takes the controller's address and the passwords from the variables of openstack_service.
