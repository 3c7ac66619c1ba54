from ..module_utils.provision.files import zipped_package

DOCUMENTATION = """
name: zipped_package
short_description: Pack a Python package as a zip in base 64
description: Takes its folder. The result stays the same until the source changes.
"""


class FilterModule:
    def filters(self) -> dict:
        return {"zipped_package": zipped_package}
