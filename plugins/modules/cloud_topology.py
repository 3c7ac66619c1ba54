from ..module_utils.provision.cloud.topology import match
from ..module_utils.shim import run

DOCUMENTATION = """
module: cloud_topology
short_description: Make one region's zones, aggregates, flavors, images and networks match a declaration
description: Returns steps, left and refusals. In check mode the steps are not taken.
options:
  aggregates: {type: dict, required: true, description: As topology_aggregates.}
  zones: {type: dict, required: true, description: As topology_zones.}
  flavors: {type: dict, required: true, description: As topology_flavors.}
  images: {type: dict, required: true, description: As topology_images.}
  networks: {type: dict, required: true, description: As topology_networks.}
  facts: {type: dict, required: true, description: "Each compute's facts, which select reads."}
  hosts: {type: list, elements: str, description: This region's computes; by default all.}
  share: {type: list, elements: int, description: "Which part of each subnet it takes, and of how many."}
  flavor_prefix: {type: str, description: "If given, only private flavors with that prefix are managed."}
  record: {type: path, description: A file for the ids of what was made.}
  prune: {type: bool, description: Delete what was made and is no longer declared.}
"""

if __name__ == "__main__":
    run(match)
