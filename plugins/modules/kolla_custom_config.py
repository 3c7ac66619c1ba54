from ..module_utils.provision.server.kolla_config import merge
from ..module_utils.shim import run

DOCUMENTATION = """
module: kolla_custom_config
short_description: Add files to Kolla's custom configuration, without writing to the user's own folder
description: The folder gets links to the user's entries, and copies of those that the added files go into.
options:
  folder: {type: path, required: true, description: "Kolla's node_custom_config."}
  added: {type: dict, required: true, description: "Each file's source, by its path in the folder."}
  own: {type: path, description: "The user's own folder, if there is one."}
"""

if __name__ == "__main__":
    run(merge)
