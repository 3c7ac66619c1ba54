---
argument_specs:
  main:
    short_description: Run Nova's API, conductor and scheduler, and the first cell
    description: Takes the controller's address and the passwords from the variables of openstack_service.
