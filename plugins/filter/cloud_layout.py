from dataclasses import asdict

from ..module_utils.model.layout import cloud_layout

DOCUMENTATION = """
name: cloud_layout
short_description: Say which region and cell each host is in
description: Takes groups, topology_regions and topology_cells. Gives regions and hosts.
"""


class FilterModule:
    def filters(self) -> dict:
        return {"cloud_layout": lambda *given: asdict(cloud_layout(*given))}
