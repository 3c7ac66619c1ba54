---
argument_specs:
  main:
    short_description: Run Keystone and its token cache, with the admin account
    description: Takes the controller's address and the passwords from the variables of openstack_service.
