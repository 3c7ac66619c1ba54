import json
import os
import re
import subprocess
import time
from pathlib import Path

import psutil
import pytest
import requests

pytestmark = pytest.mark.guests

COMPUTES = ["compute1", "compute2", "compute3"]
HOSTS = ["controller", *COMPUTES]


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.role(name="lab_cloud")
def test_systemd_has_no_failed_unit(on, name):
    assert on(name).check_output("systemctl --failed --no-legend") == ""


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.role(name="lab_hosts")
def test_no_route_leads_out(on, name):
    assert on(name).check_output("ip route show default; ip -6 route show default") == ""


@pytest.mark.role(name="lab_hosts")
def test_nothing_of_the_lab_listens_on_the_machines_own_network(lab):
    def is_the_labs(process):
        try:
            about = Path(f"/proc/{process.pid}/cgroup").read_text() + str(process.cmdline())
        except (OSError, psutil.Error):
            return False
        return f"weighbridge-{lab.name}" in about or str(lab.state_dir) in about

    ours = {process.pid for process in psutil.process_iter() if is_the_labs(process)}
    # This process has entered the lab's network, and its parent has not.
    listing = subprocess.check_output(
        ["nsenter", f"--net=/proc/{os.getppid()}/ns/net", "ss", "-Hltunp"], text=True
    )
    assert len(ours) > 30
    assert ours & set(map(int, re.findall(r"pid=(\d+)", listing))) == set()


@pytest.mark.parametrize("name", COMPUTES)
@pytest.mark.role(name="lab_hosts")
def test_no_host_has_the_machines_kvm(on, name):
    assert not on(name).file("/dev/kvm").exists


@pytest.mark.parametrize("name", COMPUTES)
@pytest.mark.role(name="prometheus")
def test_the_libvirt_exporter_reaches_libvirt(cloud, name):
    metrics = requests.get(
        f"{cloud.prometheus_url}/api/v1/query", {"query": f'libvirt_up{{host="{name}"}}'}, timeout=30
    )
    assert [series["value"][1] for series in metrics.json()["data"]["result"]] == ["1"]


def test_libvirts_hook_raises_a_tap_that_was_left_down(on, place, cloud):
    vm, host = place(host="compute1"), on("compute1")
    tap = host.check_output("virsh domiflist %s | grep -o 'tap[^ ]*'", vm.id)
    host.check_output("ip link set %s down", tap)
    hook = f"/etc/libvirt/hooks/{cloud.computes['compute1'].virt_type}"
    host.check_output("virsh dumpxml %s | %s guest started begin -", vm.id, hook)
    assert "UP" in json.loads(host.check_output("ip -json link show %s", tap))[0]["flags"]


@pytest.mark.parametrize("name", COMPUTES)
@pytest.mark.role(name="lab_cloud")
def test_placement_offers_the_declared_size(cloud, name):
    placement = cloud.connect().placement
    provider = placement.find_resource_provider(name)
    offered = {
        inventory.resource_class: inventory.total - inventory.reserved
        for inventory in placement.resource_provider_inventories(provider)
    }
    assert (offered["VCPU"], offered["MEMORY_MB"]) == (
        cloud.computes[name].vcpus,
        cloud.computes[name].ram_mb,
    )


@pytest.mark.role(name="prometheus")
def test_telemetry_shows_a_hosts_own_memory(on, telemetry, wait_until):
    def ram():
        return {host: load["ram"] for host, load in telemetry.current().load.items()}

    time.sleep(telemetry.lag_s)  # or the reading may still hold the memory of an earlier test's VM
    before = ram()
    on("compute3").check_output("head -c 700M /dev/zero > /run/ballast")
    try:
        wait_until(lambda: ram()["compute3"] > before["compute3"] + 0.15, "compute3's RAM load rose")
        assert ram()["compute2"] == pytest.approx(before["compute2"], abs=0.05)
    finally:
        on("compute3").check_output("rm /run/ballast")


@pytest.mark.role(name="lab_cloud")
def test_no_password_is_in_a_log_or_a_command_line(lab, on, passwords):
    texts = {name: on(name).check_output("journalctl --no-pager") for name in HOSTS}
    texts["processes"] = str([process.info["cmdline"] for process in psutil.process_iter(["cmdline"])])
    for path in [*lab.log.parent.glob(lab.log.name), Path(lab.state_dir, "cloud.json")]:
        texts[path.name] = path.read_text()
    assert len(set(passwords)) == 8
    assert [name for name, text in texts.items() if any(password in text for password in passwords)] == []
