---
argument_specs:
  main:
    short_description: Take computes out of a lab, unless one has VMs
    description: Runs where the APIs can be reached, with OS_CLOUD set for the computes' region.
    options:
      lab_departures_hosts: {type: list, elements: str, required: true, description: The computes.}
      lab_departures_lab: {type: dict, required: true, description: "The lab's fabric, cgroup, state_dir, run_dir and cache_dir."}
