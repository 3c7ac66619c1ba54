---
argument_specs:
  main:
    short_description: Run Placement
    description: Takes the controller's address and the passwords from the variables of openstack_service.
