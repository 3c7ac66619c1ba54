from ..module_utils.provision.server.scheduler_files import kolla_volumes

DOCUMENTATION = """
name: kolla_volumes
short_description: List the volumes through which Kolla's scheduler sees the plugin
description: Takes the plugin's state_dir.
"""


class FilterModule:
    def filters(self) -> dict:
        return {"kolla_volumes": kolla_volumes}
