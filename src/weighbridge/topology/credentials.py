"""Whether this machine has a login for the existing cloud that an inventory names."""

from collections.abc import Iterator

from weighbridge.model.findings import Finding
from weighbridge.model.inventory import Variables


def of_existing_cloud(given: Variables) -> Iterator[Finding]:
    from openstack.config import OpenStackConfig  # slow to import, and other clouds do not need it
    from openstack.exceptions import ConfigException

    file, name = given.existing_clouds_yaml, given.existing_cloud_name
    try:
        config = OpenStackConfig(config_files=[file] if file else None)
        cause = "" if config.get_one(name or None, validate=False).auth else "none is set"
    except ConfigException as error:
        cause = str(error)
    if cause:
        yield Finding("warning", f"no credentials for the cloud: {cause}", ("existing_cloud_name",))
