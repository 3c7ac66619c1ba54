"""What a lab is doing, host by host. Call from inside the lab's network."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from keystoneauth1.exceptions import ClientException
from openstack.exceptions import SDKException

from weighbridge.cloud import Cloud
from weighbridge.testbed.driver import Driver

# Units that should run and do not; one that systemd keeps restarting is never "failed".
_IDLE_UNITS = """
for unit in $(systemctl show --value --property=Wants multi-user.target); do
    case $unit in
    *-api.*|nova-*|neutron-*|prometheus.*|*-exporter.*|mariadb.*|rabbitmq-*|memcached.*|openvswitch-*)
        systemctl --quiet is-active "$unit" || echo "${unit%.service}"
    esac
done
"""


@dataclass(frozen=True)
class Status:
    vms: dict[str, int]  # by compute; empty if Nova does not answer
    problems: list[str]


def _host_problem(driver: Driver, host: str) -> str | None:
    ssh = [*driver.ssh(host, "-oConnectTimeout=10", "-oControlPath=none"), _IDLE_UNITS]
    done = subprocess.run(ssh, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        return f"{host} does not answer ssh"
    return f"{host} is not running {', '.join(sorted(done.stdout.split()))}" if done.stdout else None


def inspect(driver: Driver, cloud: Cloud) -> Status:
    region = driver.testbed.regions.get(cloud.region or "")
    controllers = [host for cell in region.cells.values() for host in cell.controllers] if region else []
    hosts = [*controllers, *cloud.computes] if driver.kind == "quick" else []
    with ThreadPoolExecutor() as pool:
        problems = list(filter(None, pool.map(lambda host: _host_problem(driver, host), hosts)))
    try:
        nova = cloud.connect().compute
        services = list(nova.services())
        placed = [server.compute_host for server in nova.servers(all_projects=True)]
    except (SDKException, ClientException) as error:
        return Status({}, [*problems, f"Nova does not answer: {error}"])
    up = {each.host for each in services if (each.binary, each.state) == ("nova-compute", "up")}
    if not any((each.binary, each.state) == ("nova-scheduler", "up") for each in services):
        problems.append("Nova sees no scheduler that is up")
    problems += [f"Nova sees {host} as down" for host in cloud.computes if host not in up]
    return Status({host: placed.count(host) for host in cloud.computes}, problems)
