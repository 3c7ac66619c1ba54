from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils.model import kolla
from ..plugin_utils.inventory import AnsibleInventory, plain

DOCUMENTATION = """
name: kolla_settings
short_description: Work out the settings that Kolla-Ansible will have on a server
description:
  - Gives settings (those that the kit checks), own_globals (the kit's that depend on them) and user_files.
  - It fails if Prometheus would refuse the scrape intervals.
options:
  _terms: {description: "The server, kolla_globals, kolla_settings_dir and the region's own globals."}
"""


class LookupModule(LookupBase):
    def run(self, terms: list, variables: Any = None) -> list:
        server, stated, folder, regional = plain(terms)
        inventory = AnsibleInventory(variables, self._loader, self._templar)
        found = kolla.settings(inventory, server, stated, folder, regional)
        if wrong := list(kolla.scrape_mistakes(found)):
            raise AnsibleLookupError(" ".join(map(str, wrong)))
        files = list(map(str, kolla.user_files(folder)))
        return [{"settings": found, "own_globals": kolla.own_globals(found), "user_files": files}]
