---
argument_specs:
  main:
    short_description: Refuse an openstack.cloud that is too old for the openstacksdk that its modules would load
    options: {}
