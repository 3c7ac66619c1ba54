---
argument_specs:
  main:
    short_description: Tell a region's Nova of its further cells
    description: Runs on the region's controller, and takes the passwords from the variables of openstack_service.
    options:
      nova_cells_controllers: {type: dict, required: true, description: The host that runs each further cell.}
      nova_cells_manage: &manage {type: str, description: The command that runs nova-manage with its settings.}
  discover:
    short_description: Map the computes that have registered, and check that each is in its cell
    options:
      nova_cells_computes: {type: dict, required: true, description: Each compute's cell.}
      nova_cells_manage: *manage
