"""Makes one qcow2 file the project's only Glance image of its name.

openstack.cloud.image keeps an image that an interrupted upload left empty, and one whose file has changed.
"""

from pathlib import Path

import openstack

from ...errors import cloud_errors


def upload(check_mode: bool, name: str, file: Path) -> dict:
    file = file.resolve()
    build = file.parent.name  # the cache names a folder by its content
    with cloud_errors(f"The image {name} cannot be uploaded"):
        cloud = openstack.connect()
        images = list(cloud.image.images(name=name, owner=cloud.current_project_id))
        current = next((image for image in images if image.status == "active" and build in image.tags), None)
        outdated = [image for image in images if image is not current]
        for image in () if check_mode else outdated:
            cloud.image.delete_image(image.id)
        if not current and not check_mode:
            form: dict = {"disk_format": "qcow2", "container_format": "bare"}
            cloud.image.create_image(name, filename=str(file), tags=[build], allow_duplicates=True, **form)
    return {"changed": bool(outdated) or not current}
