from ..module_utils.provision.server.running_policy import confirm
from ..module_utils.shim import run

DOCUMENTATION = """
module: running_policy
short_description: Confirm that the running nova-scheduler uses the policy in its settings file
description: Returns policy and settings. Without a settings file, it only waits for the workers.
options:
  unit: {type: str, required: true, description: The scheduler's systemd unit.}
  container: {type: list, elements: str, description: The engine's program and the container's name.}
  settings_file: {type: path, description: The kit's file.}
  report_dir: {type: path, description: Where the scheduler writes its Guru Meditation Report.}
  timeout: {type: int, description: Seconds; 300 by default.}
"""

if __name__ == "__main__":
    run(confirm, reads_only=True)
