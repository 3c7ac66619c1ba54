from ..module_utils.provision.cloud.probe import boot
from ..module_utils.shim import run

DOCUMENTATION = """
module: boot_probe
short_description: Boot a VM on every compute, log in to it and delete it
description: Names each host that fails, with the cause.
options:
  computes: {type: dict, required: true, description: "By host, as cloud.json has them."}
  image: {type: str, required: true, description: The guests' image.}
  network: {type: str, required: true, description: Their network.}
  keypair: {type: str, required: true, description: Their key pair.}
  key_file: {type: path, required: true, description: Its private key.}
  timeout: {type: int, description: Seconds for all of them; 300 by default.}
"""

if __name__ == "__main__":
    run(boot)
