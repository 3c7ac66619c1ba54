import json
import re
import time
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.cli import doctor as command
from weighbridge.operating import store_checks
from weighbridge.operating.doctor import diagnose


@pytest.fixture(scope="module")
def url(serve, server):
    sound = server | {"libvirt_up": 1, "node_time_seconds": lambda at: at + 0.01}

    def without(pattern):
        return {name: value for name, value in sound.items() if not re.search(pattern, name)}

    fleet = {
        "sound": sound,
        "twin.east": sound,
        "twin.west": sound,
        "seldom": sound | {"every_s": 180},
        "late": sound | {"node_time_seconds": lambda at: at - 300},
        "no-libvirt": without("libvirt"),
        "no-speed": without("speed_bytes"),
        "no-disks": without("node_disk"),
        "liar": sound | {"node_memory_MemAvailable_bytes": 1e15},
    }
    return serve({name: dict(series) for name, series in fleet.items()})


def test_the_production_server_has_no_finding_and_shows_what_the_plugin_reads(url, site_of):
    found = diagnose(site_of(url, ["sound"], {"loadaware": {"disk_mbyte_s": "*:900"}}))
    assert (found.status, found.findings) == ("ok", [])
    [host] = found.hosts
    assert (host.series, host.vms_measured, None in host.load.values()) == ("sound", 0, False)
    assert [host.capacity[name] for name in ("cpu_cores", "ram_mb", "disk_mbyte_s")] == [16, 200_000, 900]


def nova(**options):
    return {"stated": {"filter_scheduler": options}}


def ours(**options):
    return {"stated": {"loadaware": options}}


@pytest.mark.parametrize(
    ("check", "named", "host", "how"),
    [
        ("unmatched host", "unscraped", "unscraped", {}),
        ("ambiguous host", "twin.east or twin.west", "twin", {}),
        (
            "scrape interval",
            "seldom only every 180 s",
            "seldom",
            ours(rate_window="330", max_sample_age="900"),
        ),
        ("retention", "2592000 s", "sound", ours(history_window="2592000")),
        ("clock", "late", "late", {}),
        ("libvirt exporter", "no-libvirt", "no-libvirt", {}),
        ("no net load", "no-speed", "no-speed", {}),
        ("no disk load", "no-disks", "no-disks", {}),
        ("impossible value", "ram value for liar", "liar", {}),
        ("capacity too low", "net", "sound", ours(net_mbit_s="*:2000")),
        ("capacity of no host", "cmp77", "sound", ours(disk_iops="cmp77:500")),
        ("another machine", "sound", "sound", {"ram_mb": 2**21}),
        ("host_subset_size", "is 3", "sound", nova(host_subset_size="3")),
        ("multiplier", "ram_weight_multiplier is -500", "sound", nova(ram_weight_multiplier="-500")),
        ("multiplier", "'old'", "sound", {"aggregates": {"old": {"cpu_weight_multiplier": "1e4"}}}),
        (
            "weight_classes",
            "after",
            "sound",
            nova(weight_classes="nova_loadaware.weighers.HeadroomWeigher,x.Y"),
        ),
        ("max_placement_results", "is 1", "late", {"stated": {"scheduler": {"max_placement_results": "1"}}}),
    ],
)
def test_a_planted_fault_is_found_with_its_remedy(url, site_of, check, named, host, how):
    found = diagnose(site_of(url, {"sound", host}, **how))
    [finding] = [each for each in found.findings if each.check == check]
    assert (found.status, named in finding.text, bool(finding.remedy)) == ("warning", True, True)


def test_this_machines_clock_counts_too(url, site_of, monkeypatch):
    monkeypatch.setattr(store_checks, "time", SimpleNamespace(time=lambda: time.time() + 600))
    assert [each.check for each in diagnose(site_of(url, ["sound"])).findings] == ["clock"]


def test_multipliers_that_are_meant_to_win_are_no_finding(url, site_of):
    stated = nova(build_failure_weight_multiplier="1000000", soft_affinity_weight_multiplier="500")
    aggregates = {"a": {"loadaware:headroom_weight_multiplier": "2000", "ram_weight_multiplier": "much"}}
    assert diagnose(site_of(url, ["sound"], **stated, aggregates=aggregates)).findings == []


@pytest.mark.parametrize(
    ("code", "first", "hosts", "how"),
    [
        (0, "OK: the plugin can read all 1 hosts", ["sound"], {}),
        (1, "WARNING: No fresh series", ["sound", "[red]"], {}),
        (2, "CRITICAL: Prometheus at", ["sound"], ours(host_label="node")),
        (3, "UNKNOWN: [loadaware] bad value for rate_window", ["sound"], ours(rate_window="soon")),
        (3, "UNKNOWN: Nova has no compute host", [], {}),
    ],
)
def test_the_exit_code_and_the_first_line_suit_a_monitoring_check(
    url, site_of, monkeypatch, code, first, hosts, how
):
    monkeypatch.setattr(command, "reach_site", lambda *given: (site_of(url, hosts, **how), None))
    done = CliRunner().invoke(app, ["doctor"], catch_exceptions=False)
    assert (done.exit_code, done.stdout[: len(first)]) == (code, first)
    as_json = CliRunner().invoke(app, ["doctor", "--json"], catch_exceptions=False)
    assert (as_json.exit_code, json.loads(as_json.stdout)["status"].upper()) == (
        code,
        first.partition(":")[0],
    )
