from ..module_utils.provision.lab.preflight import check
from ..module_utils.shim import run

DOCUMENTATION = """
module: lab_preflight
short_description: Name everything that this machine lacks for a lab
description: It changes nothing.
options:
  memory_gib: {type: float, required: true, description: The memory that must be available.}
  disk_gib: {type: float, required: true, description: The space that must be free in each of the folders.}
  folders: {type: list, elements: path, required: true, description: Where the lab will write.}
  container_guests: {type: bool, description: The lab will run container guests.}
"""

if __name__ == "__main__":
    run(check, reads_only=True)
