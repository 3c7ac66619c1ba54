from ..module_utils.provision.files import fingerprint

DOCUMENTATION = """
name: fingerprint
short_description: Hash the names and contents of files
description: Takes a list of files and folders on the machine that runs Ansible.
"""


class FilterModule:
    def filters(self) -> dict:
        return {"fingerprint": fingerprint}
