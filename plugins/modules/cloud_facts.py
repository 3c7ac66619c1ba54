from ..module_utils.provision.cloud.facts import complete
from ..module_utils.shim import run

DOCUMENTATION = """
module: cloud_facts
short_description: Add what a cloud's APIs say of its computes to a region's record
description: Returns record, which is the content of cloud.json.
options:
  record: {type: dict, required: true, description: "What the inventory says, from testbed.regions."}
  security_group: {type: str, required: true, description: "The guests' group, if the cloud has such groups."}
  expected: {type: list, elements: str, description: Computes that must be up and enabled.}
"""

if __name__ == "__main__":
    run(complete, reads_only=True)
