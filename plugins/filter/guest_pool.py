from ..module_utils.model.addresses import guest_pool

DOCUMENTATION = """
name: guest_pool
short_description: Give the first and last address that a region's guests may take
description: Takes a subnet, the region's number from 0, the number of regions and optionally within.
"""


class FilterModule:
    def filters(self) -> dict:
        return {"guest_pool": guest_pool}
