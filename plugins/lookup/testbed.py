import json
from dataclasses import asdict
from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils.model.resolve import resolve
from ..plugin_utils.inventory import AnsibleInventory

DOCUMENTATION = """
name: testbed
short_description: Resolve the inventory into the description of its testbed
description:
  - The keys are the fields of Testbed in weighbridge/model/testbed.py. It contacts no host.
  - A mistake does not fail the lookup, so look at refusals. The plugin's options may hold a password.
options:
  as_json: {type: bool, default: false, description: "Give it as text, which is faster for many hosts."}
"""


class LookupModule(LookupBase):
    def run(self, terms: list, variables: Any = None, as_json: bool = False) -> list:
        testbed = asdict(resolve(AnsibleInventory(variables, self._loader, self._templar)))
        return [json.dumps(testbed) if as_json else testbed]
