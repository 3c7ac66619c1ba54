"""Hand-built hosts and requests for Nova's real handlers, a fake source, and a fake Prometheus."""

import contextlib
import importlib.util
import json
import logging
import re
import shutil
import subprocess
import sys
import threading
import time
import urllib.request
import uuid
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from nova import objects
from nova.scheduler.host_manager import HostState
from oslo_utils import timeutils

from nova_loadaware import offline, policies
from nova_loadaware.hints import Vm
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.samples import Batch, Sample
from nova_loadaware.scheduling.explanation import explain
from nova_loadaware.state.records import Records

objects.register_all()
SMALL = Vm(2, 512)


class FakeSource:
    name = "Prometheus (fake)"

    def __init__(self):
        self.samples, self.calls, self.error = [], [], None

    def fetch(self, after, until, step):
        self.calls.append((after, until))
        if self.error:
            raise self.error
        return Batch(sorted((s for s in self.samples if after < s.time <= until), key=lambda s: s.time))


class FakePlacement:
    """test_placement.py holds it to a real one."""

    def __init__(self):
        self.held, self.claims, self.reserves, self.error = defaultdict(dict), Counter(), {}, None

    def add(self, host, reserved=(0, 0)):
        self.reserves[host.uuid] = reserved
        self.claims[host.uuid] += 1

    def claim(self, host, consumer, vm=SMALL):
        """A consumer that is allocated elsewhere stays there too, as in an evacuation."""
        for provider in {host.uuid, *self._holding(consumer)}:
            self.claims[provider] += 1
        self.held[host.uuid][consumer] = vm

    def hand_over(self, consumer, to):
        self.delete(to)
        for provider in self._holding(consumer):
            self.held[provider][to] = self.held[provider].pop(consumer)
            self.claims[provider] += 1

    def delete(self, consumer):
        for provider in self._holding(consumer):
            del self.held[provider][consumer]

    def release(self, host, consumer):
        del self.held[host.uuid][consumer]
        self.claims.update(self._holding(consumer))

    def _holding(self, consumer):
        return [provider for provider, vms in self.held.items() if consumer in vms]

    def generations(self):
        if self.error:
            raise self.error
        return dict(self.claims)

    def consumers(self, provider):
        return self.held[provider]

    def reserved(self, provider):
        return self.reserves.get(provider, (0, 0))


class Cloud:
    def __init__(self, caplog, state_dir):
        self.now = 1_800_000_003.0
        self.source = FakeSource()
        self.placement, self.state_dir = FakePlacement(), state_dir
        self._caplog = caplog

    def measure(self, host, age=10, **values):
        quiet = {"cpu": 0.1, "ram": 0.1, "disk_busy": 0.1, "net_link": 0.1}
        self.source.samples.append(Sample(host, self.now - age, **quiet | values))

    def monitor(self, **options):
        monitor = Monitor(self.source, Settings(**options), lambda: self.now)
        monitor.refresh()
        return monitor

    @staticmethod
    def host(name, size=1, hypervisor=None, **fields):
        state = HostState(name, hypervisor or name, str(uuid.UUID(int=1)))
        state.vcpus_total, state.cpu_allocation_ratio = 8 * size, 4.0
        state.free_ram_mb, state.free_disk_mb = 8192 * size, 102400 * size
        state.total_usable_ram_mb, state.ram_allocation_ratio = 8192 * size, 1.0
        state.uuid = str(uuid.uuid5(uuid.NAMESPACE_DNS, name))
        state.service = {"disabled": False, "last_seen_up": timeutils.utcnow()}
        vars(state).update(fields)
        return state

    @staticmethod
    def request(extra_specs=None, vcpus=1, **fields):
        defaults = {
            "instance_uuid": str(uuid.uuid4()),
            "flavor": objects.Flavor(vcpus=vcpus, memory_mb=512, root_gb=1, extra_specs=extra_specs or {}),
            "image": objects.ImageMeta(properties=objects.ImageMetaProps()),
            "instance_group": None,
            "scheduler_hints": {},
        }
        return objects.RequestSpec(**defaults | fields)

    def scheduler(self, policy, monitor=None):
        """One that keeps its state, unlike those of weigh() and rank()."""
        return offline.scheduler(
            policies.parse(policy), monitor or self.monitor(), self.placement, self.state_dir
        )

    def explain(self, scheduler, hosts, spec=None):
        """What a further request sees of each host. It is then steered away, so that its pick is on none."""
        spec = spec or self.request()
        scheduler.weigh(hosts, spec)
        record = Records(self.state_dir).latest(spec.instance_uuid)
        scheduler.weigh([self.host("elsewhere"), self.host("nowhere")], spec.obj_clone())
        return {candidate["host"]: candidate for candidate in explain(record, None)["candidates"]}

    def weigh(self, policy, hosts, spec=None, monitor=None):
        spec = spec or self.request()
        with offline.scheduler(policies.parse(policy), monitor or self.monitor()) as scheduler:
            return [(w.obj.host, w.weight) for w in scheduler.weigh(scheduler.filter(hosts, spec), spec)]

    def rank(self, *args, **kwargs):
        return [name for name, _ in self.weigh(*args, **kwargs)]

    def unseen(self, scheduler, hosts):
        """Each host's CPU share that is expected and not measured yet."""
        return {
            name: round(each["unseen"]["cpu"], 3) for name, each in self.explain(scheduler, hosts).items()
        }

    def logged(self, level):
        records = self._caplog.records
        return [
            r.getMessage() for r in records if r.name.startswith("nova_loadaware") and r.levelname == level
        ]


@pytest.fixture
def cloud(caplog, tmp_path):
    caplog.set_level(logging.INFO, "nova_loadaware")
    return Cloud(caplog, tmp_path)


class FakePrometheusHandler(BaseHTTPRequestHandler):
    """Hosts a and b, both just scraped; a is the less loaded. Set `behaviour` to misbehave."""

    def do_GET(self):
        with contextlib.suppress(OSError):  # the client gave up
            (self.server.behaviour or FakePrometheusHandler.answer)(self)

    def answer(self):
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        if parameters["query"] == "vector(time())":
            result = [{"metric": {}, "value": [0, str(time.time() + self.server.ahead_s)]}]
        elif "time" in parameters:
            result = []
        else:
            end = float(parameters["end"])
            values = {"a": end, "b": end} if "timestamp" in parameters["query"] else {"a": 0.1, "b": 0.5}
            result = [{"metric": {"instance": h}, "values": [[end, str(v)]]} for h, v in values.items()]
        self.reply(200, json.dumps({"data": {"result": result}}))

    def reply(self, status, body=""):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def trickle(self, start):
        self.wfile.write(start)
        for _ in range(600):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.server.trickled_to_the_end = True

    def log_message(self, *args):
        pass


@pytest.fixture
def fake_prometheus():
    with ThreadingHTTPServer(("127.0.0.1", 0), FakePrometheusHandler) as server:
        server.behaviour, server.ahead_s, server.trickled_to_the_end = None, 0, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def real_prometheus(tmp_path_factory):
    """Call it with lines of OpenMetrics, each series' oldest first. It returns the server's address."""
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        pytest.skip("prometheus is not installed")

    def serve(lines):
        folder = tmp_path_factory.mktemp("prometheus")
        by_family = sorted(lines, key=lambda line: line.partition("{")[0])
        (folder / "series").write_text("\n".join([*by_family, "# EOF\n"]))
        (folder / "prometheus.yml").write_text("{}")
        backfill = ["promtool", "tsdb", "create-blocks-from", "openmetrics", "series", "data"]
        subprocess.run(backfill, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        flags = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            "--web.listen-address=127.0.0.1:0",
        ]
        log = folder / "log"
        output = running.enter_context(log.open("w"))
        server = running.enter_context(subprocess.Popen(["prometheus", *flags], cwd=folder, stderr=output))
        running.callback(server.terminate)
        deadline = time.monotonic() + 60
        while not all(each in log.read_text() for each in ("ready to receive web requests", "Listening on")):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        address = "http://" + re.search(r"Listening on.*(127\.0\.0\.1:\d+)", log.read_text())[1]
        urllib.request.urlopen(f"{address}/-/ready", timeout=30).close()
        return address

    with contextlib.ExitStack() as running:
        yield serve


@pytest.fixture
def hosts(cloud):
    """Three that are measured, and nearly equal."""
    for name, cpu in zip("abc", (0.10, 0.12, 0.14), strict=True):
        cloud.measure(name, cpu=cpu)
    return [cloud.host(name) for name in "abc"]


@pytest.fixture
def scheduler(cloud, hosts):
    """Under headroom, once `hosts` are measured."""
    with cloud.scheduler("headroom") as started:
        yield started


@pytest.fixture(scope="module")
def placement_url(tmp_path_factory):
    if not importlib.util.find_spec("placement"):
        pytest.skip("openstack-placement is not installed")
    command = [
        sys.executable,
        "-P",
        Path(__file__).with_name("real_placement.py"),
        tmp_path_factory.mktemp("db"),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.terminate()
