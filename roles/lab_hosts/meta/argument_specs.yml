---
argument_specs:
  main:
    short_description: Run lab hosts as systemd containers on an isolated network, until they answer ssh
    options:
      lab_hosts_lab: &lab {type: dict, required: true, description: "The lab's folders and names, as in testbed.paths."}
      lab_hosts_rootfs: {type: path, required: true, description: The hosts' root file system.}
      lab_hosts_addresses: {type: dict, required: true, description: Each host's management address.}
      lab_hosts_capacities: &capacities {type: dict, required: true, description: Each compute's capacity.}
      lab_hosts_management_subnet: {type: str, required: true, description: The hosts' subnet.}
      lab_hosts_guest_subnet: {type: str, required: true, description: The guests' subnet.}
      lab_hosts_with_containers: {type: list, elements: str, description: "The hosts that run containers themselves; by default, all."}
      lab_hosts_container_images: {type: str, default: "", description: An archive of the images that those hosts load.}
      lab_hosts_virt_type: &virt_type {type: str, default: qemu, choices: [qemu, kvm, lxc], description: How computes run guests.}
      lab_hosts_guest_root: {type: str, default: "", description: "With lxc, the folder that is every guest's root."}
      lab_hosts_generator: {type: str, default: "", description: "A host, not a compute, that is given an address among the guests."}
  machine:
    short_description: Check that this machine can hold a lab, and install the system packages that it lacks
    options:
      lab_hosts_lab: *lab
      lab_hosts_virt_type: *virt_type
      lab_machine_memory_gib: {type: float, default: 6, description: Available memory that a new lab needs.}
      lab_machine_disk_gib: {type: float, default: 8, description: Free disk that a new lab needs.}
  caps:
    short_description: Cap running lab hosts in CPU, memory, disk and network
    options:
      lab_hosts_lab: *lab
      lab_hosts_capacities: *capacities
      lab_hosts_only_guests_cpu: {type: bool, default: false, description: "The CPU cap is on the guests together, and spares the host's own services."}
      lab_caps_memory_overhead_mb:
        {type: int, default: 1536, description: Memory above ram_mb for the host's daemons and QEMU's own. Past the cap a guest is killed.}
  leave:
    short_description: Take computes out of a lab, unless one has VMs
    description: Runs where the APIs can be reached, with OS_CLOUD set for the computes' region.
    options:
      lab_hosts_lab: *lab
      lab_hosts_leaving: {type: list, elements: str, required: true, description: The computes.}
