"""Makes one qcow2 file the project's only Glance image of its name.

openstack.cloud.image keeps an image that an interrupted upload left empty, and one whose file has changed.
"""

from pathlib import Path

import openstack
from ansible.module_utils.basic import AnsibleModule


def main() -> None:
    module = AnsibleModule(
        {"name": {"required": True}, "file": {"type": "path", "required": True}}, supports_check_mode=True
    )
    name, file = module.params["name"], Path(module.params["file"]).resolve()
    build = file.parent.name  # the cache names a folder by its content
    cloud = openstack.connect()
    glance = cloud.image
    images = list(glance.images(name=name, owner=cloud.current_project_id))
    current = next((image for image in images if image.status == "active" and build in image.tags), None)
    outdated = [image for image in images if image is not current]
    changed = bool(outdated) or not current
    if module.check_mode:
        module.exit_json(changed=changed)
    for image in outdated:
        glance.delete_image(image.id)
    if not current:
        glance.create_image(
            name,
            filename=str(file),
            disk_format="qcow2",
            container_format="bare",
            tags=[build],
            allow_duplicates=True,
        )
    module.exit_json(changed=changed)


if __name__ == "__main__":
    main()
