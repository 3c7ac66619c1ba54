from ..module_utils.provision.lab.container import Host
from ..module_utils.shim import run

DOCUMENTATION = """
module: lab_container
short_description: Run one lab host as a systemd container
description: A compute gets a disk of its own, and its own number of CPUs.
options:
  name: {type: str, required: true, description: The host's.}
  lab: {type: dict, required: true,
    description: "The lab's state_dir, run_dir, cache_dir, fabric and cgroup, as in testbed.paths."}
  address: {type: str, required: true, description: Its management address.}
  rootfs: {type: str, required: true, description: Its root file system.}
  images: {type: str, description: "An archive of images, if it runs containers itself."}
  virt_type: {type: str, choices: [qemu, kvm, lxc], description: How it runs guests.}
  guest_root: {type: str, description: "With lxc, the folder that is every guest's root."}
  vcpus: {type: int, description: Makes it a compute.}
  disk_gb: {type: int, description: The size of a compute's disk.}
"""

if __name__ == "__main__":
    run(Host, then=Host.start)
