from ..module_utils.provision.server.survey import of_this_server
from ..module_utils.shim import run

DOCUMENTATION = """
module: kolla_server
short_description: Say what a server has that Kolla's bootstrap would change, or that may stop its deploy
description: Returns notices, firewalls, displaced and address.
options:
  settings: {type: dict, required: true, description: From the lookup weighbridge.lab.kolla_settings.}
  bootstrap: {type: bool, required: true, description: Whether bootstrap-servers will prepare it.}
"""

if __name__ == "__main__":
    run(of_this_server, reads_only=True)
