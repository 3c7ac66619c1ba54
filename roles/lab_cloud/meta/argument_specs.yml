---
argument_specs:
  main:
    short_description: Install OpenStack from PyPI on lab hosts, in the declared regions and cells
    description: Runs on all the controllers, cell controllers and computes in one play.
    options:
      lab_cloud_testbed: {type: dict, required: true, no_log: true, description: What the lookup weighbridge.lab.testbed gives.}
      lab_cloud_interface: {type: str, default: data, description: The computes' interface on the guests' network.}
