"""Caps and the exporter against fake cgroup trees of both versions."""

from collections import Counter

import pytest

from weighbridge.provision.lab.caps import cgroup_settings, make_guests_group, set_control_file
from weighbridge.provision.lab.container import Host

CAPS = {
    "cpu_cores": 0.55,
    "memory_mb": 1024,
    "disk_iops": 200.0,
    "disk_mbyte_s": 60.0,
    "only_guests_cpu": True,
}
V2 = {"cgroup.controllers": "cpuset cpu io memory pids\n"}


@pytest.fixture
def exporter(load):
    return load("roles/prometheus/files/cgroup_exporter.py")


def settings(root):
    found = cgroup_settings(root, "lab", "host", "7:3", CAPS)
    return {str(path.relative_to(root)): line for path, line in found.items()}


def test_v2_caps_are_spelt_as_the_kernel_reads_them_back(fake_tree):
    assert settings(fake_tree(V2)) == {
        "lab/host/machine/cpu.max": "11000 20000",
        "lab/host/memory.max": "1073741824",
        "lab/host/io.max": "7:3 rbps=60000000 wbps=60000000 riops=200 wiops=200",
    }


def test_on_v2_the_guests_group_holds_on_to_the_cpu_controller(fake_tree):
    root = fake_tree(V2 | {"lab/host/cgroup.subtree_control": ""})
    make_guests_group(root, "lab", "host")
    handed_on = {str(path.parent.relative_to(root)): path.read_text() for path in root.rglob("*_control")}
    assert handed_on == {"lab/host": "+cpu", "lab/host/machine": "+cpu"}


def test_v1_caps_cover_reads_and_writes(tmp_path):
    found = settings(tmp_path)
    assert found["cpu/lab/host/machine/cpu.cfs_quota_us"] == "11000"
    for direction in ("read", "write"):
        assert found[f"blkio/lab/host/blkio.throttle.{direction}_iops_device"] == "7:3 200"
        assert found[f"blkio/lab/host/blkio.throttle.{direction}_bps_device"] == "7:3 60000000"


def test_a_cap_that_is_set_is_left_alone(fake_tree):
    path = fake_tree({"io": "7:1 100\n7:3 200\n"}) / "io"
    assert not set_control_file(path, "7:3 200")
    assert set_control_file(path, "7:3 20")


def test_both_versions_give_the_same_reading(exporter, fake_tree):
    root = fake_tree(
        {
            "cpu/machine/cpu.cfs_quota_us": "50000\n",
            "cpu/machine/cpu.cfs_period_us": "100000\n",
            "cpuacct/machine/cpuacct.usage": "3000000000\n",
            "memory/memory.limit_in_bytes": "1000\n",
            "memory/memory.usage_in_bytes": "700\n",
            "memory/memory.stat": "active_file 1\ntotal_active_file 100\ntotal_inactive_file 200\n",
            "machine/cpu.max": "50000 100000\n",
            "machine/cpu.stat": "usage_usec 3000000\nuser_usec 1\n",
            "memory.max": "1000\n",
            "memory.current": "700\n",
            "memory.stat": "anon 400\nactive_file 100\ninactive_file 200\n",
        }
    )
    assert exporter.read_v1(root) == exporter.read_v2(root) == (3.0, 0.5, 1000, 400)

    fake_tree({"machine/cpu.max": "max 100000", "memory.max": "max", "cpu/machine/cpu.cfs_quota_us": "-1"})
    fake_tree({"memory/memory.limit_in_bytes": "9223372036854771712"})
    uncapped = (3.0, exporter.MACHINE_CORES, exporter.MACHINE_BYTES, 400)
    assert exporter.read_v1(root) == exporter.read_v2(root) == uncapped


def test_cpu_is_a_share_of_the_quota_and_idle_never_runs_backwards(exporter):
    counters = exporter.Counters()
    counters.page(exporter.Reading(0, 0.5, 1000, 0), now=0)
    page = counters.page(exporter.Reading(1, 0.5, 1000, 400), now=10)
    assert 'mode="user"} 2.0' in page
    assert 'mode="idle"} 8.0' in page
    assert "node_memory_MemAvailable_bytes 600" in page
    assert 'mode="idle"} 8.0' in counters.page(exporter.Reading(6.2, 0.5, 1000, 400), now=20)


@pytest.mark.parametrize("virt_type", ["qemu", "kvm", "lxc"])
def test_a_host_gets_the_machines_kvm_only_for_kvm_guests(virt_type):
    options = Host("a", {"state_dir": "/"}, "", "", virt_type=virt_type).guest_options()
    assert ("--device=/dev/kvm" in options) == (virt_type == "kvm")


def test_a_hosts_disk_requests_are_shared_out_by_bytes_and_no_counter_falls(load, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "roles/prometheus/files")
    exporter = load("roles/prometheus/files/container_exporter.py")
    counters = exporter.Counters(Counter(write=1000))

    def figures(requests, **written):
        guests = {uuid: exporter.Guest(0, 0, Counter(write=each), 0, 0) for uuid, each in written.items()}
        lines = counters.page(guests, Counter(write=requests)).splitlines()
        return [float(line.split()[1]) for line in lines if "write_requests" in line or "write_bytes" in line]

    assert figures(1040, a=300, b=100) == [30, 300, 10, 100]
    assert figures(1050, a=0, b=200) == [30, 300, 20, 200]
    assert figures(1060, a=400) == [40, 400]
