"""An administrator's connection to a testbed's cloud, even from a machine that has not run `up`."""

from typing import TYPE_CHECKING

from weighbridge.errors import WeighbridgeError, cloud_errors

if TYPE_CHECKING:
    from openstack.connection import Connection

    from weighbridge.testbed.driver import Driver

_TIMEOUT_S = 20


def connect(driver: "Driver") -> "Connection":
    """As the kit's own user, if that login holds: `up` on another machine gives the user another password."""
    if (own := driver.state_dir / "clouds.yaml").exists():
        try:
            return _log_in(driver, [str(own)], driver.name, from_environment=False)
        except WeighbridgeError:
            if driver.kind != "existing":
                raise
    if driver.kind != "existing":
        raise WeighbridgeError(f"the lab {driver.name} is not up: run `weighbridge up`")
    given = driver.testbed.declared
    files = [given.existing_clouds_yaml] if given.existing_clouds_yaml else None
    return _log_in(driver, files, given.existing_cloud_name or None, from_environment=True)


def to_regions(driver: "Driver") -> dict[str, "Connection"]:
    """Enters the lab's network, if it is a lab."""
    clouds = {} if driver.kind == "existing" else {region: driver.cloud(region) for region in driver.regions}
    driver.enter()
    return {region: cloud.connect() for region, cloud in clouds.items()} or {driver.region: connect(driver)}


def _log_in(
    driver: "Driver", files: list[str] | None, name: str | None, from_environment: bool
) -> "Connection":
    import openstack.config
    from openstack.connection import Connection

    with cloud_errors(f"no login to {driver.name} with an administrator's entry in clouds.yaml"):
        config = openstack.config.OpenStackConfig(config_files=files, load_envvars=from_environment)
        connection = Connection(config=config.get_one(name, api_timeout=_TIMEOUT_S))
        connection.session.session.trust_env = not driver.testbed.on_lab  # no proxy can be reached from there
        connection.authorize()
    return connection
