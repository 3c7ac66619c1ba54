"""Each VM's own load: how it is read and shared, and what headroom makes of it."""

import math
import time
import uuid

import numpy as np
import pytest
from nova import objects

from nova_loadaware import offline, policies
from nova_loadaware.arithmetic import roster
from nova_loadaware.arithmetic.roster import Reading, key
from nova_loadaware.guest_source import PrometheusGuests
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import TelemetryError
from nova_loadaware.state.roster_file import RosterFile

HOUR, DAY = 3600, 86400


class FakeExporter:
    most_readings, oldest = 6, -math.inf

    def __init__(self):
        self.vms, self.watched, self.asked, self.error = {}, "abc", [], None  # a VM's host and cores

    def read(self, at):
        self.asked.append(at)
        if self.error:
            raise self.error
        shown = {name: vm for name, vm in self.vms.items() if vm[0] in self.watched}
        served = np.outer([cores for _, cores in shown.values()], [1.0, 0, 0, 0, 0])
        keys, hosts, watched = (
            np.array(list(map(key, names)), np.int64)
            for names in (shown, [h for h, _ in shown.values()], self.watched)
        )
        sizes = np.tile([4, 512], (len(keys), 1))
        return Reading(keys, hosts, np.zeros((len(keys), 3), int), sizes, served, served < 0, watched)


class Running:
    """A scheduler under headroom, on three hosts of 8 cores whose load is their VMs'."""

    def __init__(self, cloud, scheduler, monitor, exporter):
        self.cloud, self.scheduler, self.monitor, self.exporter = cloud, scheduler, monitor, exporter
        self.hosts = [cloud.host(name) for name in "abc"]

    def run(self, seconds):
        for _ in range(seconds // 300):
            self.cloud.now += 300
            for name in "abc":
                self.cloud.measure(
                    name, cpu=sum(cores for host, cores in self.exporter.vms.values() if host == name) / 8
                )
            self.monitor.refresh()
            self.scheduler.reconcile()

    def request(self, flavor="f", project="p", image=1, **more):
        spec = self.cloud.request(vcpus=4, project_id=project, **more)
        spec.flavor.name, spec.image = flavor, objects.ImageMeta(id=str(uuid.UUID(int=image)))
        return spec

    def boot(self, cores, **kind):
        self.scheduler.weigh(self.hosts, spec := self.request(**kind))
        self.exporter.vms[spec.instance_uuid] = "c", cores

    def seen(self, what, **kind):
        found = self.cloud.explain(self.scheduler, self.hosts, self.request(**kind))
        return {name: each[what]["cpu"] * 8 for name, each in found.items()}


@pytest.fixture
def running(cloud):
    monitor, exporter = (
        cloud.monitor(sample_interval=300, max_sample_age=900, history_window=6 * HOUR),
        FakeExporter(),
    )
    guests = Guests(exporter, monitor.settings)
    with offline.scheduler(
        policies.parse("headroom"), monitor, cloud.placement, cloud.state_dir, guests
    ) as built:
        yield Running(cloud, built, monitor, exporter)


def test_a_new_vm_is_expected_to_be_like_the_nearest_kind_that_was_measured(running):
    running.run(300)
    assert running.seen("demand")["a"] == pytest.approx(0.8)
    for cores, kind in ((4, {}), (2, {"image": 2}), (0, {"project": "q"}), (0, {"flavor": "g"})):
        for _ in range(4):
            running.boot(cores, **kind)
    running.run(7 * HOUR)
    kinds = {}, {"image": 3}, {"image": 2}, {"project": "r"}, {"flavor": "h"}, {"project": "q"}
    cores = [running.seen("demand", **kind)["a"] for kind in kinds]
    assert cores == sorted(cores, reverse=True)
    assert (cores[0], cores[-1]) == pytest.approx((4, 0), abs=0.3)
    assert running.seen("demand", extra_specs={"loadaware:cpu_cores": "1"})["a"] == pytest.approx(1)


def test_a_hosts_history_follows_a_vm_that_moves(running):
    running.exporter.vms = {"busy": ("a", 6), "calm": ("a", 1)}
    running.run(7 * HOUR)
    running.exporter.vms["busy"] = "b", 6
    running.run(600)
    assert running.seen("level") == pytest.approx({"a": 1, "b": 6, "c": 0}, abs=0.1)


def test_a_silent_exporter_takes_no_load_out_of_a_hosts_history(running):
    running.exporter.vms = {"busy": ("a", 6)}
    running.run(7 * HOUR)
    running.exporter.watched, running.exporter.vms = "bc", {}
    running.run(600)
    assert running.seen("level")["a"] > 5.5


def test_a_vm_that_left_is_not_taken_out_of_a_history_that_no_longer_has_it(running):
    running.exporter.vms = {"busy": ("a", 6)}
    running.run(7 * HOUR)
    running.exporter.vms = {}
    running.run(600)
    running.exporter.vms, running.exporter.error = {"unseen": ("a", 6)}, TelemetryError("is down")
    running.run(7 * HOUR)
    running.exporter.vms = {}
    running.run(600)
    assert running.seen("level")["a"] > 5.5


def test_without_an_exporter_it_places_as_before_and_says_so_once(running, cloud):
    running.exporter.vms, running.exporter.error = (
        {"busy": ("a", 6)},
        TelemetryError("has no libvirt exporter"),
    )
    running.run(HOUR)
    for _ in range(2):
        assert running.seen("demand")["b"] == pytest.approx(0.8)
    assert [line for line in cloud.logged("WARNING") if "own load" in line] == [
        "VMs' own load is not known, so no hint is learned from it: Prometheus (fake) has no libvirt exporter"
    ]


@pytest.mark.parametrize("error", [None, TelemetryError("is down")])
def test_one_worker_reads_for_all_and_no_step_twice(tmp_path, error):
    exporter, settings = FakeExporter(), Settings()
    exporter.vms, exporter.error = {"vm": ("a", 2)}, error
    workers = [Guests(exporter, settings, RosterFile(tmp_path)) for _ in range(3)]
    for now in range(DAY + 10, DAY + 910, 15):
        for worker in workers:
            worker.refresh(now)
    assert exporter.asked == list(range(DAY - 1500, DAY + 1200, 300))[: len(exporter.asked)]
    assert len(exporter.asked) == 8
    assert {(len(each.roster.vms), each.problem) for each in workers} == {
        (0, "is down") if error else (1, None)
    }


@pytest.mark.parametrize(
    "spoil", [lambda path: path.write_bytes(b"PK\3\4 rubbish"), lambda path: path.mkdir()]
)
def test_a_file_that_cannot_be_used_loses_no_reading(tmp_path, spoil):
    spoil((file := RosterFile(tmp_path)).path)
    (exporter := FakeExporter()).vms = {"vm": ("a", 2)}
    guests = Guests(exporter, Settings(), file)
    for now in (DAY + 10, DAY + 310):
        guests.refresh(now)
    assert guests.roster.vms["watched_s"].tolist() == [[7 * 300]]


def test_the_roster_is_bounded(monkeypatch):
    monkeypatch.setattr(roster, "_GONE_KEPT", 50)
    exporter, known = FakeExporter(), roster.Roster()
    for step in range(40):
        exporter.vms = {f"{step}.{n}": ("a", 1) for n in range(10)}
        known = roster.advanced(known, exporter.read(0), step * 300, 300, DAY)
    assert (len(known.vms), len(known.departed)) == (60, 50)


def series(exporter, end):
    """A host of 4 CPUs at 75 %. One VM uses 2 cores and 8 Mbit/s, and another has no network."""
    lines = []
    for at in range(end - HOUR, end + 1, 60):
        age, node = at - end + HOUR, 'instance="cmp1:9100"'
        values = [(f"node_uname_info{{{node}}}", 1), (f"node_memory_MemTotal_bytes{{{node}}}", 2**33)]
        values += [(f"node_memory_MemAvailable_bytes{{{node}}}", 2**33 - 2**31)]
        for cpu in range(4):
            for mode, share in (("idle", 0.25), ("user", 0.75)):
                values += [(f'node_cpu_seconds_total{{{node},cpu="{cpu}",mode="{mode}"}}', share * age)]
        values += [('libvirt_up{instance="cmp1:9177"}', 1)] * bool(exporter)
        for vm, cores in (("web", 2), ("quiet", 0.5)) if exporter else ():
            own = {"info_cpu_time_seconds_total": cores * age, "info_virtual_cpus": 2}
            own |= {
                "info_maximum_memory_bytes": 2**31,
                "info_memory_usage_bytes": 2**31,
                "memory_stats_rss_bytes": 2**30,
            }
            own |= {"interface_stats_receive_bytes_total": 1e6 * age} if vm == "web" else {}
            labels = f'instance="cmp1:9177",domain="d-{vm}"' + f',uuid="{vm}",flavor="m1"' * (
                exporter == "debian"
            )
            values += [(f"libvirt_domain_{name}{{{labels}}}", value) for name, value in own.items()]
            info = f'libvirt_domain_openstack_info{{{labels},instance_id="{vm}",flavor_name="m1"}}'
            values += [(info, 1)] * (exporter == "kolla")
        lines += [f"{name} {value} {at}" for name, value in values]
    return lines


def read_from(url, end):
    settings = Settings(prometheus_url=url)
    (monitor := Monitor(PrometheusSource(settings), settings, lambda: end + 10)).refresh()
    return PrometheusGuests(monitor).read(end)


@pytest.mark.parametrize("exporter", ["kolla", "debian"])
def test_either_exporter_is_read_from_a_real_prometheus(real_prometheus, exporter):
    end = int(time.time()) // 300 * 300 - 300
    reading = read_from(real_prometheus(series(exporter, end)), end)
    served = dict(zip(reading.key.tolist(), reading.served.round(6).tolist(), strict=True))
    assert served == {
        key("web"): [2, 1024, 0, 8, 0],
        key("quiet"): [0.5, 1024, 0, 0, 0],
        key("cmp1:9100"): [0.5, 0, 0, 0, 0],
    }
    assert set(reading.host) == set(reading.watched) == {key("cmp1:9100")}
    assert (reading.kind[:2, 0].tolist(), reading.size[0].tolist()) == ([key("m1")] * 2, [2, 2048])


@pytest.mark.parametrize(("link_bytes_s", "vm_bytes_s", "mbit_s"), [(5e5, 1e6, 4), (0, 1e30, math.nan)])
def test_a_vm_counts_for_no_more_than_its_host_shows_or_could_have(
    real_prometheus, link_bytes_s, vm_bytes_s, mbit_s
):
    end = int(time.time()) // 300 * 300 - 300
    lines = [line for line in series("debian", end) if "interface_stats" not in line]
    for at in range(end - HOUR, end + 1, 60):
        web, link = 'instance="cmp1:9177",uuid="web"', 'instance="cmp1:9100",device="eth0"'
        lines += [f"libvirt_domain_interface_stats_receive_bytes_total{{{web}}} {vm_bytes_s * at} {at}"]
        ways = ("receive", "transmit") if link_bytes_s else ()
        lines += [f"node_network_{way}_bytes_total{{{link}}} {link_bytes_s * at} {at}" for way in ways]
    reading = read_from(real_prometheus(lines), end)
    assert reading.served[reading.key == key("web"), 3] == pytest.approx([mbit_s], nan_ok=True)


@pytest.mark.parametrize(
    ("exporter", "cause"), [("", "no libvirt exporter"), ("plain", "does not give VMs' UUIDs")]
)
def test_what_is_missing_is_named(real_prometheus, exporter, cause):
    end = int(time.time()) // 300 * 300 - 300
    with pytest.raises(TelemetryError, match=cause):
        read_from(real_prometheus(series(exporter, end)), end)
