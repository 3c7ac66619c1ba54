---
argument_specs:
  main:
    short_description: Register the services, their endpoints and the account that they share
    description: Runs where the APIs can be reached, with OS_CLOUD set.
    options:
      keystone_catalog_address: {type: str, required: true, description: The controller's address.}
      keystone_catalog_regions: {type: dict, default: {}, description: The controller's address in each further region.}
      keystone_catalog_service_password: {type: str, required: true, no_log: true, description: For the account service.}
