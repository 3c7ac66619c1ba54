"""Names that the playbooks and the kit must agree on."""

FORMAT = 1
TESTBED_NAME = r"[a-z][a-z0-9-]{0,23}"
FIRST_REGION = "RegionOne"  # has Keystone
FIRST_CELL = "cell1"  # runs on its region's controllers
GROUPS = ("controllers", "cell_controllers", "computes", "load_generators", "lab_hosts")

OWN = "weighbridge"  # the guests' network and key pair, and on a lab their image
OWN_PRIVATE = "weighbridge-private"  # where guests have floating IPs, they join this network instead
CAMPAIGN_FLAVORS = "weighbridge-campaign."  # begins the name of each flavor that a campaign made
OWN_TRAITS = "CUSTOM_WEIGHBRIDGE_"
EXCLUSIVE_KEYS = f"trait:{OWN_TRAITS}"  # begins the keys by which an aggregate is made exclusive

ZONE = "availability_zone"
DEFAULT_ZONE = "nova"
SCOPE = "aggregate_instance_extra_specs:"

SIZES = ("vcpus", "ram_mb", "disk_gb")
CAPS = ("cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s")
HINTS = {f"loadaware:{hint}" for hint in ("ram_mb", *CAPS)}


def region_suffix(region: str | None) -> str:
    """Of a region's entry in clouds.yaml, and of its files in the state folder."""
    return "" if region in (None, FIRST_REGION) else f".{region}"
