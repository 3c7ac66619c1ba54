"""Fakes: a loopback server in place of OpenStack and Prometheus, and an `ssh` that runs its command here.

The clients are the real openstacksdk and the plugin's real Prometheus source.
"""

import json
import threading
import time
import uuid
from contextlib import nullcontext
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from weighbridge import campaign
from weighbridge.campaign import runner
from weighbridge.cloud import Cloud, Compute
from weighbridge.report.build import build

SYSBENCH = Path(__file__).parent / "samples" / "sysbench.txt"
IMAGE, NETWORK = str(uuid.UUID(int=1)), str(uuid.UUID(int=2))
HOSTS = ("compute1", "compute2")
MEASURES = ("cpu", "ram", "disk_mbyte_s", "disk_iops", "disk_busy", "net_mbit_s", "net_link", "scrape_time")


class FakeApis:
    def __init__(self):
        self.url = ""
        self.servers = {}
        self.requests = []
        self.refused = set()  # names that find no host
        self.down = set()
        self.over_quota = False
        self.most_vms = 10
        self.flavors = {"f1": {"id": "f1", "name": "small", "vcpus": 1, "ram": 256, "extra_specs": {}}}
        self.builds = 1  # for each VM
        self.prometheus_is_up = self.nova_is_up = self.cell_is_up = True
        self.logins = set()
        self.instant = {}  # part of a query, and its answer as (labels, value) pairs
        self.aggregates = {
            "1": {"id": 1, "name": "fast-io", "hosts": ["compute1"], "metadata": {"ssd": "true"}}
        }
        self.floating = {}
        self.traits = {host: {"HW_CPU_X86_SSE"} for host in HOSTS}  # by provider, which is named as its host
        self.custom_traits = set()
        self.stale_writes = 0  # to Placement, that are still to be refused
        self.clock_ahead_s = 0
        self.value = lambda host, measure, time: 0.05

    def add(self, name, tags):
        address = {"addr": "127.0.0.1", "version": 4, "OS-EXT-IPS:type": "fixed"}
        server = {"id": str(uuid.uuid4()), "name": name, "tags": tags, "status": "ACTIVE"}
        if name in self.refused:
            server |= {"status": "ERROR", "fault": {"code": 500, "message": "No valid host was found."}}
        else:
            server |= {"OS-EXT-SRV-ATTR:host": HOSTS[len(self.servers) % 2], "addresses": {"lab": [address]}}
        self.servers[server["id"]] = server
        return server["id"]

    def names(self):
        return [server["name"] for server in self.servers.values()]

    def answer(self, method, path, query, body):
        if "compute" in path and not self.nova_is_up:
            return 503, {}
        if path.startswith("/placement"):
            return self._placement(method, path.strip("/").split("/")[1:], query, body)
        match method, path.strip("/").split("/"):
            case "GET", [service, version] if version.startswith("v2"):
                links = [{"rel": "self", "href": f"{self.url}/{service}/{version}"}]
                about = {"id": version, "status": "CURRENT", "links": links}
                microversions = {"min_version": "2.1", "version": "2.100"} if service == "compute" else {}
                return 200, {"version": about | microversions}
            case "POST", [*_, "auth", "tokens"]:
                issued = datetime.fromtimestamp(time.time() + self.clock_ahead_s, UTC).isoformat()
                return 201, {"token": {"issued_at": issued, "expires_at": "2100-01-01T00:00:00Z"}}
            case "GET", [*_, "flavors", "detail"]:
                return 200, {"flavors": list(self.flavors.values())}
            case "GET", [*_, "flavors"]:
                return 200, {"flavors": []}
            case "POST", [*_, "flavors"]:
                if any(each["name"] == body["flavor"]["name"] for each in self.flavors.values()):
                    return 409, {}
                flavor = {"id": str(uuid.uuid4()), "extra_specs": {}} | body["flavor"]
                return 200, {"flavor": self.flavors.setdefault(flavor["id"], flavor)}
            case "PUT", [*_, "flavors", flavor] if flavor in self.flavors:
                self.flavors[flavor] |= body["flavor"]
                return 200, {"flavor": self.flavors[flavor]}
            case "POST", [*_, "flavors", flavor, "os-extra_specs"]:
                self.flavors[flavor]["extra_specs"] |= body["extra_specs"]
                return 200, body
            case "DELETE", [*_, "flavors", flavor] if flavor in self.flavors:
                del self.flavors[flavor]
                return 200, {}
            case "GET", [*_, "os-services"]:
                states = {host: "down" if host in self.down else "up" for host in HOSTS}
                whole = [{"host": h, "state": s, "status": "enabled"} for h, s in states.items()]
                partial = [{"host": host, "status": "UNKNOWN"} for host in HOSTS]
                return 200, {"services": whole if self.cell_is_up else partial}
            case "GET", [*_, "limits"]:
                unlimited = {
                    "maxTotalCores": -1,
                    "maxTotalRAMSize": -1,
                    "totalCoresUsed": 0,
                    "totalRAMUsed": 0,
                }
                vms = {"maxTotalInstances": self.most_vms, "totalInstancesUsed": len(self.servers)}
                return 200, {"limits": {"absolute": unlimited | vms, "rate": []}}
            case "GET", [*_, "os-instance-actions"]:
                return 200, {"instanceActions": [{"action": "create", "request_id": "req-1"}]}
            case "GET", [*_, "os-instance-actions", "req-1"]:
                events = [{"event": "compute__do_build_and_run_instance"}] * self.builds
                return 200, {"instanceAction": {"action": "create", "events": events}}
            case "GET", [*_, "images"]:
                return 200, {"images": [{"id": IMAGE, "name": "guest"}]}
            case "GET", [*_, "images", image] if image == IMAGE:
                return 200, {"id": IMAGE, "name": "guest", "virtual_size": 2.5 * 1024**3}
            case "GET", [*_, "networks"]:
                return 200, {"networks": [{"id": NETWORK, "name": "lab"}]}
            case "GET", [*_, "ports"]:
                return 200, {"ports": [{"id": "port", "device_id": query["device_id"]}]}
            case "POST", [*_, "floatingips"]:
                made = body["floatingip"] | {"id": str(uuid.uuid4()), "floating_ip_address": "127.0.0.2"}
                return 200, {"floatingip": self.floating.setdefault(made["id"], made)}
            case "GET", [*_, "floatingips"]:
                return 200, {"floatingips": list(self.floating.values())}
            case "DELETE", [*_, "floatingips", floating]:
                del self.floating[floating]
                return 200, {}
            case "GET", [*_, "os-hypervisors", "detail"]:
                return 200, {"hypervisors": [{"id": host, "service": {"host": host}} for host in HOSTS]}
            case "GET", [*_, "os-aggregates"]:
                return 200, {"aggregates": list(self.aggregates.values())}
            case "GET", [*_, "query"]:
                answers = {"time()": [({}, time.time())]} | self.instant
                found = next((each for part, each in answers.items() if part in query["query"]), [])
                result = [{"metric": labels, "value": [0, str(value)]} for labels, value in found]
                return 200, {"status": "success", "data": {"result": result}}
            case "POST", [*_, "servers"] if self.over_quota:
                return 403, {"forbidden": {"code": 403, "message": "Quota exceeded for instances"}}
            case "POST", [*_, "servers"]:
                self.requests.append(body)
                return 202, {"server": {"id": self.add(body["server"]["name"], body["server"]["tags"])}}
            case "GET", [*_, "servers", "detail"]:
                return 200, self._page_of_servers(query)
            case "GET", [*_, "servers", server] if server in self.servers:
                return 200, {"server": self.servers[server]}
            case "DELETE", [*_, "servers", server]:
                del self.servers[server]
                return 200, {}
            case "GET", [*_, "query_range"]:
                return (200, self._series(query)) if self.prometheus_is_up else (503, {})
        return 404, {}

    def _placement(self, method, path, query, body):
        match method, path:
            case "GET", []:
                about = {"id": "v1.0", "min_version": "1.0", "max_version": "1.39", "status": "CURRENT"}
                return 200, {"versions": [about | {"links": [{"rel": "self", "href": ""}]}]}
            case "GET", ["traits"]:
                return 200, {"traits": sorted(self.custom_traits)}
            case "PUT" | "DELETE", ["traits", trait]:
                (self.custom_traits.add if method == "PUT" else self.custom_traits.remove)(trait)
                return 200, {}
            case "GET", ["resource_providers"]:
                having = [{"uuid": host} for host in HOSTS if query["required"] in self.traits[host]]
                return 200, {"resource_providers": having}
            case "GET", ["resource_providers", host, "traits"]:
                return 200, {"traits": sorted(self.traits[host]), "resource_provider_generation": 1}
            case "PUT", ["resource_providers", host, "traits"]:
                if self.stale_writes:
                    self.stale_writes -= 1
                    return 409, {}
                self.traits[host] = set(body["traits"])
                return 200, body
        return 404, {}

    def _page_of_servers(self, query):
        """Two a page, and deaf to the tag filter, as an old microversion is."""
        ids = list(self.servers)
        page = ids[ids.index(query["marker"]) + 1 if "marker" in query else 0 :][:2]
        more = [
            {"rel": "next", "href": f"{self.url}/compute/v2.1/servers/detail?marker={id}"} for id in page[1:]
        ]
        return {"servers": [self.servers[id] for id in page], "servers_links": more}

    def _series(self, query):
        measure = query["query"]
        result = []
        for host in HOSTS:
            times = range(int(query["start"]), int(query["end"]) + 1, int(query["step"]))
            values = [(time, self.value(host, measure, time)) for time in times]
            values = [(t, str(t if measure == "scrape_time" else v)) for t, v in values if v is not None]
            result.append({"metric": {"instance": f"{host}.lab.example:9100"}, "values": values})
        return {"data": {"result": result}}


@pytest.fixture
def apis():
    fake = FakeApis()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            if "query" in url.path:
                fake.logins.add(self.headers["Authorization"])
            status, answer = fake.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
            self.send_response_only(status)  # with no Date, as under uWSGI
            self.send_header("X-Subject-Token", "token")
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_POST = do_PUT = do_DELETE = respond

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        fake.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield fake
        server.shutdown()


@pytest.fixture
def cloud(apis, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("weighbridge.campaign.fleet._POLL_S", 0)
    endpoints = {"compute": "v2.1", "image": "v2", "network": "v2.0"}
    entry = {
        f"{name}_endpoint_override": f"{apis.url}/{name}/{version}" for name, version in endpoints.items()
    }
    entry["placement_endpoint_override"] = f"{apis.url}/placement"
    entry |= {"auth_type": "v3token", "auth": {"auth_url": f"{apis.url}/identity/v3", "token": "token"}}
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"fake": entry}}))
    compute = Compute(vcpus=8, ram_mb=2048, cpu_cores=0.5, disk_iops=100, disk_mbyte_s=10, net_mbit_s=10)
    return Cloud(
        name="fake",
        clouds_yaml=tmp_path / "clouds.yaml",
        prometheus_url=apis.url,
        loadaware={f"{measure}_query": measure for measure in MEASURES}
        | {"sample_interval": "1", "sample_delay": "0", "max_sample_age": "3"}
        | {"disk_iops": "compute1:100,compute2:200"},
        computes=dict.fromkeys(HOSTS, compute),
        measured_on="emulated",
        image="guest",
        network="lab",
        keypair="kit",
        guest_user="root",
        guest_key=tmp_path / "key",
        versions={"nova": "fake"},
    )


@pytest.fixture
def fake_ssh(fake_programs):
    """Logs its arguments to ssh.arguments, and fails while ssh.down exists."""
    script = """echo "$@" >>"$0.arguments"
        [ -e "$0.down" ] && { echo "No route to host" >&2; exit 255; }
        for command; do :; done; eval "$command" """
    return fake_programs({"ssh": script}) / "ssh"


class FakeTestbed:
    def __init__(self, apis):
        self.apis = apis
        self.vms_seen, self.policies = [], []
        self.records = []

    def set_policy(self, policy, options):
        self.vms_seen.append(self.apis.names())
        self.policies.append((policy, options))
        return f"# policy: {policy}"

    def quiet(self):
        return nullcontext()

    def explanations(self, question):
        return self.records


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def summary(out):
    return lambda: json.loads((out / "summary.json").read_text())


@pytest.fixture
def once():
    """Makes a listener for a run's progress, which acts at that step of that trial: by default, as Ctrl-C."""

    def interrupt():
        raise KeyboardInterrupt

    def listener(trial, step="", act=interrupt):
        pending = [act]

        def listen(message):
            if pending and message.startswith(f"Trial {trial}") and step in message:
                pending.pop()()

        return listen

    return listener


@pytest.fixture
def testbed(apis):
    return FakeTestbed(apis)


@pytest.fixture
def run(cloud, testbed, fake_ssh, tmp_path, out, monkeypatch):
    """Run a campaign of stand-in workloads: a neighbour that sleeps, and a server that prints a recording."""
    monkeypatch.setattr("weighbridge.campaign.telemetry.Telemetry.lag_s", 0)

    def run(policies=("minmax",), neighbour=(), server=(), progress=lambda message: None, keys=(), **options):
        files = {
            "workloads/noise.yml": {"description": "", "inside": "exec sleep 20", **dict(neighbour)},
            "workloads/server.yml": {"description": "", "parser": "sysbench"}
            | {"inside": f"cat '{SYSBENCH}'", **dict(server)},
            "mine.yml": {
                "policies": policies,
                "warmup_s": 0,
                "neighbours": [{"name": "noise", "flavor": "small", "workload": "noise"}],
                "measured": [{"name": "../db", "flavor": "small", "workload": "server"}],
                **dict(keys),
            },
        }
        (tmp_path / "workloads").mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / name).write_text(json.dumps({"format": 1, **content}))
        loaded = campaign.load(tmp_path / "mine.yml")
        return runner.run(loaded, cloud, testbed, out, progress, build, **{"just_proven": True} | options)

    return run
