"""Hand-built hosts and requests for Nova's real handlers, a fake source, and a fake Prometheus."""

import contextlib
import json
import logging
import threading
import time
import uuid
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from nova import objects
from nova.scheduler.host_manager import HostState
from oslo_utils import timeutils

from nova_loadaware import offline, policies
from nova_loadaware.explanation import explain
from nova_loadaware.hints import Vm
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.records import Records
from nova_loadaware.samples import Batch, Sample

objects.register_all()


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
    def __init__(self):
        self.held, self.claims, self.error = defaultdict(dict), Counter(), None

    def claim(self, host, consumer):
        self.held[host.uuid][consumer] = Vm(2, 512)
        self.claims[host.uuid] += 1

    def generations(self):
        if self.error:
            raise self.error
        return dict(self.claims)

    def consumers(self, provider):
        return self.held[provider]

    def is_migration(self, consumer):
        return consumer == "migration"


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

    def explain(self, scheduler, hosts):
        """What a further request sees of each host. It is then steered away, so that its pick is on none."""
        spec = self.request()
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
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        with contextlib.suppress(OSError):  # the client gave up
            if self.server.behaviour:
                self.server.behaviour(self)
                return
            end = float(parameters["end"])
            values = {"a": end, "b": end} if "timestamp" in parameters["query"] else {"a": 0.1, "b": 0.5}
            result = [{"metric": {"instance": h}, "values": [[end, str(v)]]} for h, v in values.items()]
            self.reply(200, json.dumps({"data": {"result": result}}))

    def reply(self, status, body=""):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def trickle(self):
        self.reply(200)
        for _ in range(100):
            self.wfile.write(b" ")
            time.sleep(0.05)

    def log_message(self, *args):
        pass


@pytest.fixture
def fake_prometheus():
    with ThreadingHTTPServer(("127.0.0.1", 0), FakePrometheusHandler) as server:
        server.behaviour = None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
