from ..module_utils.provision.server.scheduler_files import bring_to
from ..module_utils.shim import run

DOCUMENTATION = """
module: scheduler_files
short_description: Manage the files by which the kit adds its plugin and a policy to a scheduler
description: It edits none of the cloud's own files, and does not restart the scheduler.
options:
  settings_file: {type: path, required: true, description: "The kit's file, which the scheduler alone reads."}
  state:
    type: str
    required: true
    description: What to do.
    choices:
      present: Install them, and remember what was there before, unless an unconfirmed switch already has.
      undone: Put that back.
      kept: Forget it.
      absent: Take the plugin and the policy away.
      purged: Remove the rest, once no installation is left.
      mountable: Make what a container mounts.
      free: Fail if another campaign, running or killed, has changed them.
      restored: Put back what a campaign found.
      released: Forget that campaign, and purge what it alone had installed.
  campaign: {type: str, description: For which this is done; empty for a change that is to last.}
  settings: {type: str, description: The text of the settings file.}
  plugin: {type: str, description: "The plugin's code, from the filter zipped_package."}
  site: {type: path, description: "The site-packages of Nova's Python, unless it is in a container."}
  uid: {type: int, description: Of Nova's user.}
  gid: {type: int, description: Of its group.}
"""

if __name__ == "__main__":
    run(bring_to, secrets=["settings", "plugin"])
