from ..module_utils.provision.cloud.image import upload
from ..module_utils.shim import run

DOCUMENTATION = """
module: guest_image
short_description: Make a qcow2 file the project's only Glance image of its name
description: It replaces an image whose upload was interrupted, and one whose file has changed.
options:
  name: {type: str, required: true, description: The image's.}
  file: {type: path, required: true, description: The name of its folder must change when its content does.}
"""

if __name__ == "__main__":
    run(upload)
