from ..module_utils.provision.cloud.project import bring_to
from ..module_utils.shim import run

DOCUMENTATION = """
module: cloud_project
short_description: Make or remove the kit's project, with its user, quota and security group
description: Needs an administrator, and returns login. A namesake that the kit did not make is refused.
options:
  name: {type: str, required: true, description: "Of the project, the user and the group."}
  state: {type: str, choices: [present, absent],
    description: "With absent, all that is in the project goes too."}
  password: {type: str, description: The user's.}
  quota: {type: dict, description: "Nova's limits instances, cores and ram."}
  allowed_from: {type: list, elements: str, description: The networks that may reach guests.}
"""

if __name__ == "__main__":
    run(bring_to, secrets=["password"])
