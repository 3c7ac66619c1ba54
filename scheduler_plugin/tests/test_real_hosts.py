"""Variants of production_server.prom, served by a real Prometheus, under the plugin's default options."""

import math
import random
import re
import urllib.parse
from pathlib import Path

import pytest
from nova import objects

from nova_loadaware import queries
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.scheduling.pools import Needs
from nova_loadaware.scheduling.survey import Survey
from nova_loadaware.telemetry import hardware

END = 1_700_000_400
SCRAPES = range(END - 727, END, 60)
GIB, MBIT = 2**30, 125e3
HUGE, PINNED = {"hw:mem_page_size": "large"}, {"hw:cpu_policy": "dedicated"}
SERVER = {
    line.rpartition(" ")[0]: float(line.rpartition(" ")[2])
    for line in Path(__file__).with_name("production_server.prom").read_text().splitlines()
    if line.startswith("node_")
}
SHARED, TAKEN = range(2, 8), range(8, 12)


def variant(*changes):
    """Each change maps a pattern to the new value of the series that it finds, or to None to remove them."""
    series = dict(SERVER)
    for pattern, value in (pair for change in changes for pair in change.items()):
        found = [name for name in series if re.search(pattern, name)]
        assert found, pattern
        series |= dict.fromkeys(found, value)
    return {name: value for name, value in series.items() if value is not None}


def busy(cpus, share):
    which = f'cpu="({"|".join(map(str, cpus))})",mode='
    return {"iowait": 0, f'{which}"user': share, f'{which}"idle': 1 - share}


def reads_zero_once(rate):
    return lambda at: 0 if at == SCRAPES[-2] else rate * (at - END + 30 * 86400)


def restarts(rate):
    return lambda at: rate * (at - SCRAPES[-3] if at >= SCRAPES[-3] else at - END + 30 * 86400)


NO_UDEV, NO_LVM = {"node_disk_info": None}, {"dm-0|mapper": None}
FLEET = {
    "server": SERVER,
    "shared-full": variant(busy(SHARED, 1), busy(TAKEN, 0)),
    "shared-idle": variant(busy(SHARED, 0), busy(range(8, 16), 1)),
    "evenly-busy": variant(busy(range(16), 0.6)),
    "pages-empty": variant({"HugePages_Free": 128, "MemAvailable": 3 * GIB}),
    "pages-of-another-size": variant({"HugePages_": 0, "Hugepagesize": 2**21}),
    "nvme-saturated": variant({"weighted.*nvme": 120, "completed.*nvme": 200_000}),
    "nvme-alone": variant({'"sd[abc]"|weighted': None}, NO_UDEV),
    "spindle-saturated": variant({'io_time.*"sda"': 0.98, 'completed.*"sda"': 250}),
    "raid-of-ssds": variant({'io_time.*"sda"': 0.98, 'completed.*"sda"': 5000, '"nvme0n1"': None}),
    "boots-from-a-san": variant({'"(sda|sdb|nvme0n1)"': None}),
    "usb-beside-a-san": variant({'"(sda|sdb|nvme0n1)"': None})
    | {
        'node_disk_written_bytes_total{device="sdd"}': 0,
        'node_disk_info{device="sdd",path="pci-0-usb-0:1"}': 1,
    },
    "nvme-over-fabrics": SERVER
    | {name.replace("sdb", "nvme1n1"): value for name, value in SERVER.items() if 'sdb"}' in name}
    | {'node_disk_info{device="nvme1n1",model="Linux"}': 1},
    "nvme-multipath": variant({"total.*nvme": 0})
    | {name.replace("sdb", "nvme0c0n1"): value for name, value in SERVER.items() if 'sdb"}' in name},
    "mounted-twice": SERVER
    | {f'node_filesystem_size_bytes{{device="/dev/sda{n}",mountpoint="/mnt"}}': 1 for n in (3, 4)},
    "free-cpus-offline": variant(busy(SHARED, 1), {'cpu="1[2-5]"': None}),
    "guests-beside-storage": variant(
        {'bytes_total.*"(ens|uplink)': 3000 * MBIT, "bytes_total.*tap": 900 * MBIT}
    ),
    "veth-named-eth": variant({'"(ens|uplink|tap)': None})
    | {name.replace("fast-veth", "eth12"): value for name, value in SERVER.items() if "fast-veth" in name}
    | {'node_network_iface_id{device="eth12"}': 9, 'node_network_iface_link{device="eth12"}': 8},
    "no-udev": variant(NO_UDEV, NO_LVM),
    "empty": variant(
        {'bytes_total.*"(ens|uplink|tap|vxlan)': 0, "transmit.*eno1": 8 * MBIT}, busy(SHARED, 0)
    ),
    "guests-on-the-slow-link": variant({'bytes_total.*"(ens|uplink)': 0, "bytes_total.*tap": 900 * MBIT}),
    "idle-faster-link": variant({"speed.*eno2": 400_000 * MBIT, "receive.*ens1f0": 24_000 * MBIT}),
    "slow-links-only": variant({'"(ens|uplink|tap)': None}),
    "rebooted": {name: restarts(rate) if "_total" in name else rate for name, rate in SERVER.items()},
    "net-glitch": variant({'receive.*"uplink"': reads_zero_once(5000 * MBIT)}),
    "cpu-glitch": variant({'cpu="3",mode="user"': reads_zero_once(0.3)}),
    "disk-glitch": variant({'io_time_seconds.*"sda"': reads_zero_once(0.08)}),
    r"odd.name+(1)\"": SERVER,
}
_rng = random.Random(0)
_BAD = [None, 0, -1, 1e30, math.nan, math.inf, reads_zero_once(1e6)]
OTHERS = {
    f"other{n}": variant(
        busy(SHARED, _rng.uniform(0.3, 0.32)),
        {"MemAvailable": _rng.uniform(60, 64) * GIB, 'receive.*"uplink"': _rng.uniform(4e3, 9e3) * MBIT},
    )
    for n in range(6)
}
_FAMILIES = sorted({name.partition("{")[0] for name in SERVER})
# Of each family, some series gets two of the bad values.
FAULTY = {
    f"faulty-{family}-{n}": variant({f"^{re.escape(_rng.choice([s for s in SERVER if family in s]))}$": bad})
    for family in _FAMILIES
    for n, bad in enumerate(_rng.sample(_BAD, 2))
}


def scraped(fleet):
    for host, series in fleet.items():
        for name, value in series.items():
            family, _, labels = name.rstrip("}").partition("{")
            labels = ",".join(filter(None, [f'instance="{host}"', labels]))
            for at in SCRAPES:
                grown = at - END + 9000 if family.endswith("_total") else 1
                yield f"{family}{{{labels}}} {value(at) if callable(value) else value * grown} {at}"


def refreshed(url, **options):
    settings = Settings(prometheus_url=url, prometheus_timeout=120, history_window=600, **options)
    monitor = Monitor(PrometheusSource(settings), settings, lambda: END + 3)
    monitor.refresh()
    assert monitor.snapshot.problem is None
    return monitor


@pytest.fixture(scope="module")
def url(real_prometheus):
    return real_prometheus(scraped(FLEET))


@pytest.fixture(scope="module")
def monitor(url):
    return refreshed(url)


@pytest.fixture
def host(cloud):
    def as_nova_has_it(name, topology=True, **fields):
        cell = objects.NUMACell(cpuset=set(SHARED), pcpuset=set(range(8, 16)), pinned_cpus=set(TAKEN))
        numa = objects.NUMATopology(cells=[cell]) if topology else None
        sizes = {
            "vcpus_total": 6,
            "vcpus_used": 12,
            "total_usable_ram_mb": 2**18,
            "free_ram_mb": 2**18 - 2**15,
        }
        return cloud.host(name, numa_topology=numa, **sizes | fields)

    return as_nova_has_it


@pytest.fixture
def load(cloud, monitor, host):
    def of(name, specs=None, monitor=monitor, **fields):
        survey = Survey(monitor, [host(name, **fields)], Needs.of(cloud.request(specs)))
        return dict(zip(("cpu", "ram", "disk", "net"), survey.loads[0], strict=True))

    return of


USUAL = {"cpu": 0.3, "ram": 0.5, "disk": 0.08, "net": 0.1}


@pytest.mark.parametrize("name", ["server", 'odd.name+(1)"'])
def test_the_servers_load_is_that_of_what_an_ordinary_vm_would_use(load, name):
    assert load(name) == pytest.approx(USUAL)


@pytest.mark.parametrize(
    ("name", "specs", "resource", "expected"),
    [
        ("shared-full", None, "cpu", 1),
        ("shared-idle", None, "cpu", 0),
        ("shared-full", PINNED, "cpu", 0),
        ("shared-idle", PINNED, "cpu", 1),
        ("server", HUGE, "ram", 96 / 256),
        ("pages-empty", HUGE, "ram", 125 / 256),
        ("pages-empty", None, "ram", 125 / 128),
        ("pages-empty", {"hw:mem_page_size": "small"}, "ram", 125 / 128),
        ("pages-of-another-size", HUGE, "ram", 96 / 256),
        ("pages-of-another-size", None, "ram", 0.5),
        ("nvme-saturated", None, "disk", 0.99),
        ("nvme-alone", None, "disk", 0),
        ("spindle-saturated", None, "disk", 0.98),
        ("raid-of-ssds", None, "disk", 0.98 * (0.98 / 10_001 / 0.005 + 0.98 / 64)),
        ("boots-from-a-san", None, "disk", 1),
        ("usb-beside-a-san", None, "disk", 1),
        ("nvme-over-fabrics", None, "disk", 0.08),
        ("nvme-multipath", None, "disk", 1),
        ("mounted-twice", None, "disk", 0.08),
        ("free-cpus-offline", PINNED, "cpu", 0),
        ("guests-beside-storage", None, "net", 0.95),
        ("veth-named-eth", None, "net", 0.95),
        ("no-udev", None, "disk", 0.08),
        ("empty", None, "net", 0),
        ("guests-on-the-slow-link", None, "net", 0.95),
        ("idle-faster-link", None, "net", 0.96),
        ("slow-links-only", None, "net", 0.95),
    ],
)
def test_one_resource(load, name, specs, resource, expected):
    assert load(name, specs)[resource] == pytest.approx(expected, abs=1e-6)


def test_an_image_can_ask_for_pinning_and_huge_pages(cloud):
    cell = objects.InstanceNUMACell(id=0, cpuset=set(), memory=512, cpu_policy="dedicated", pagesize=2048)
    assert Needs.of(cloud.request(numa_topology=objects.InstanceNUMATopology(cells=[cell]))) == (True, True)


def test_declared_capacities_are_held_against_the_hosts_own_devices(url, load):
    monitor = refreshed(url, disk_iops={"*": 10_000}, disk_mbyte_s={"*": 1000}, net_mbit_s={"*": 20_000})
    assert load("server", monitor=monitor) == pytest.approx(USUAL | {"disk": 0.5, "net": 0.25})


def test_an_empty_hosts_capacity_is_its_data_links_and_not_the_busier_management_links(cloud, host, monitor):
    spec = cloud.request({"loadaware:net_mbit_s": "2000"})
    with cloud.scheduler("headroom", monitor) as scheduler:
        seen = cloud.explain(scheduler, [host("server"), host("empty")], spec)
    assert [(name, each["demand"]["net"]) for name, each in seen.items()] == [
        ("empty", pytest.approx(0.04)),
        ("server", pytest.approx(0.04)),
    ]


@pytest.mark.parametrize("policy", ["headroom+filter", "minmax+filter"])
def test_vms_go_where_their_own_cpus_are_free(cloud, host, monitor, policy):
    hosts = [host(name) for name in ("shared-full", "evenly-busy", "shared-idle")]
    assert cloud.rank(policy, hosts, monitor=monitor) == ["shared-idle", "evenly-busy"]
    assert cloud.rank(policy, hosts, cloud.request(PINNED), monitor) == ["shared-full", "evenly-busy"]


def test_free_huge_pages_serve_only_vms_that_ask_for_them(cloud, host, monitor):
    hosts = [host("pages-empty"), host("server")]
    assert cloud.rank("headroom+filter", hosts, monitor=monitor) == ["server"]
    assert len(cloud.rank("headroom+filter", hosts, cloud.request(HUGE), monitor)) == 2


def test_novas_count_of_pages_tells_what_the_kernel_does_not(cloud, monitor, host):
    state = host("pages-of-another-size")
    pages = objects.NUMAPagesTopology(size_kb=2**20, total=128, used=0, reserved=0)
    state.numa_topology.cells[0].mempages = [pages]
    assert Survey(monitor, [state], Needs(huge_pages=True)).loads[0][1] == pytest.approx(0.25)


@pytest.mark.parametrize(("specs", "resource"), [(PINNED, "cpu"), (HUGE, "ram")])
def test_a_new_vm_is_not_charged_to_a_pool_that_it_does_not_use(cloud, host, monitor, specs, resource):
    cloud.now, hosts = monitor.clock(), [host("server"), host("shared-idle", failed_builds=1)]
    with cloud.scheduler("headroom", monitor) as scheduler:
        before = cloud.explain(scheduler, hosts)["server"]
        scheduler.weigh(hosts, cloud.request(specs, vcpus=4))
        after = cloud.explain(scheduler, hosts)["server"]
    assert after["load_risk"][resource] == before["load_risk"][resource]
    assert after["load_risk"] != before["load_risk"]


def test_with_unknown_cpu_sets_the_worst_is_assumed_and_said_but_nothing_is_refused(cloud, host, url):
    hosts = [host(name, topology=False) for name in ("shared-idle", "evenly-busy")]
    monitor = refreshed(url)
    monitor.keep_history()
    monitor.doubts.take()
    assert cloud.rank("headroom+filter", hosts, monitor=monitor) == ["evenly-busy", "shared-idle"]
    [warning] = cloud.logged("WARNING")
    assert "which CPUs of shared-idle the VM would run on" in warning


def test_of_a_large_fleet_each_cpu_is_read_only_where_a_request_found_that_it_matters(url, load, monkeypatch):
    monkeypatch.setattr(hardware, "_CPUS_OF_A_SMALL_FLEET", 100)
    monitor = refreshed(url)
    assert load("shared-idle", monitor=monitor)["cpu"] == 1
    monitor.refresh(until=END - 60)
    assert load("shared-idle", monitor=monitor)["cpu"] == pytest.approx(0, abs=1e-6)
    assert len(monitor.snapshot.insides.cpu_loads) == 1


def test_an_operators_own_query_is_taken_as_it_is(url, load):
    monitor = refreshed(url, cpu_query="0.2 + 0 * node_memory_MemTotal_bytes")
    assert load("server", monitor=monitor)["cpu"] == pytest.approx(0.2)


def test_counters_that_start_again_after_a_reboot(load):
    assert load("rebooted") == pytest.approx(USUAL, rel=0.4)


@pytest.mark.parametrize("resource", ["cpu", "disk", "net"])
def test_a_counter_that_read_zero_once_is_dropped_and_logged(cloud, host, url, resource):
    monitor, name = refreshed(url), f"{resource}-glitch"
    assert monitor.snapshot.hosts[name].loads == pytest.approx(
        monitor.snapshot.hosts["server"].loads, rel=0.3
    )
    cloud.rank("minmax", [host(name), host("server")], monitor=monitor)
    assert f"impossible {resource} value for {name} at " in cloud.logged("WARNING")[0]


@pytest.mark.parametrize("off_s", [-3600, 3600])
def test_a_scrape_time_from_a_clock_that_has_jumped_is_no_fresh_sample(url, off_s):
    query = f'timestamp(node_memory_MemTotal_bytes{{instance="server"}}) + {off_s} or {queries.SCRAPE_TIME}'
    monitor = refreshed(url, scrape_time_query=query)
    assert ("server" in monitor.snapshot.hosts, "empty" in monitor.snapshot.hosts) == (False, True)
    assert any("scrape time value for server" in doubt for doubt in monitor.doubts.take()) == (off_s > 0)


def test_no_single_bad_series_changes_the_order_of_the_other_hosts(cloud, host, real_prometheus):
    monitor = refreshed(real_prometheus(scraped({"server": SERVER} | OTHERS | FAULTY)))
    others = [host(name, vcpus_used=12 + n % 2) for n, name in enumerate(OTHERS)]
    for specs in (None, HUGE | PINNED, {"loadaware:net_mbit_s": "3000"}):
        clean, *faulty = (
            [
                w
                for w in cloud.weigh("headroom", [host(name), *others], cloud.request(specs), monitor)
                if w[0] != name
            ]
            for name in ("server", *FAULTY)
        )
        assert faulty == [clean] * len(FAULTY)
    assert not [warning for warning in cloud.logged("WARNING") if "fault in" in warning]


def test_every_query_fits_the_address_that_proxies_allow():
    for query in filter(lambda value: isinstance(value, str), vars(queries).values()):
        filled = query.replace(queries.HOST, "instance").replace(queries.WINDOW, "240s")
        assert len(urllib.parse.quote_plus(filled)) < 7000
