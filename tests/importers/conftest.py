"""A real Prometheus with a made-up history, and a fake Nova and Placement for the real openstacksdk."""

import itertools
import json
import re
import shutil
import subprocess
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

import openstack
import pytest

from weighbridge.processes import tethered

HOUR = 3600
LOGIN = ("reader", "pässword")
PASSWORD_HASH = "$2b$04$mvVHZZAABzKoMggOOiaLR.nKVkI14Ze2vLOX761yhbx7u.7VkUKFe"
# UUID, host, domain, cores in use, and the hours before now in which it was scraped.
GUESTS = [
    ("old", "cmp1", "instance-1", 1.5, [(4, 0)]),
    ("other-cell", "cmp2", "instance-1", 0.25, [(2, 0)]),
    ("gone", "cmp1", "instance-2", 1, [(3, 1)]),
    ("paused", "cmp2", "instance-3", 0.5, [(4, 3), (1, 0)]),
    ("purged", "cmp2", "instance-4", 1, [(4, 3)]),
    ("glitchy", "cmp1", "instance-5", 0.5, [(4, 0)]),
]
SHARED_DISKS = {"gone": ("network", ""), "paused": ("block", "/dev/disk/by-id/scsi-36001405")}
RATES = {
    "block_stats_read_bytes": 1e6,
    "block_stats_write_bytes": 2e6,
    "block_stats_read_requests": 10,
    "block_stats_write_requests": 20,
    "interface_stats_receive_bytes": 125e3,
    "interface_stats_transmit_bytes": 250e3,
}


def misread(name, value, minutes_ago):
    """What the guest `glitchy` shows in place of the value."""
    if minutes_ago in (16, 35, 52, 73, 94):  # at each place in a window of five minutes
        return 0 if name.endswith("_total") else value
    if "memory" in name:
        return value * 1000 if minutes_ago == 120 else value
    if minutes_ago <= 150:  # a leap that is never taken back: 100 Gbit/s or 40 cores for five minutes
        return value + (40 * 300 if "cpu" in name else 2e12 if "receive" in name else 0)
    return value


def disks_of(uuid):
    local = "file", "/var/lib/nova/instances/1/disk"
    return {"vda": local, "vdb": SHARED_DISKS.get(uuid, local)}


def devices(exporter, uuid, counter):
    if counter.startswith("interface"):
        return [f',target_device="tap{one}"' for one in "01"]
    return [
        f',target_device="{disk}"' + f',source_file="{file}"' * (exporter == "debian")
        for disk, (_, file) in disks_of(uuid).items()
    ]


def history(exporter, now):
    """OpenMetrics with that exporter's metrics and labels, scraped once a minute."""
    lines = [f'libvirt_up{{instance="cmp1"}} 1 {at}' for at in range(now - 4 * HOUR, now + 1, 60)]
    for at in range(now - 4 * HOUR, now + 1, 60):  # cmp1's two CPUs are a quarter busy
        for cpu, (mode, share) in itertools.product("01", {"idle": 0.75, "user": 0.25}.items()):
            labels = f'instance="cmp1",cpu="{cpu}",mode="{mode}"'
            lines += [f"node_cpu_seconds_total{{{labels}}} {share * (at - now + 4 * HOUR)} {at}"]
        lines += [f'node_uname_info{{instance="cmp1",nodename="cmp1"}} 1 {at}']
    for uuid, host, domain, cores, periods in GUESTS:
        labels = f'instance="{host}",domain="{domain}"' + (f',uuid="{uuid}"' if exporter == "debian" else "")
        for at in (at for a, b in periods for at in range(now - a * HOUR, now - b * HOUR + 1, 60)):
            age = at - now + periods[0][0] * HOUR
            values = [
                ("info_cpu_time_seconds_total", "", cores * age),
                ("info_memory_usage_bytes", "", 2**31),
            ]
            if exporter == "kolla":
                values += [
                    ("memory_stats_rss_bytes", "", 2**30),
                    ("openstack_info", f',instance_id="{uuid}"', 1),
                ]
            for name, rate in RATES.items():
                if uuid != "other-cell" or name.startswith("block"):
                    values += [(f"{name}_total", more, rate * age) for more in devices(exporter, uuid, name)]
            if exporter == "kolla":
                values += [
                    (
                        "block_stats_info",
                        f',target_device="{disk}",disk_type="{kind}",source_file="{file}"',
                        1,
                    )
                    for disk, (kind, file) in disks_of(uuid).items()
                ]
            if uuid == "glitchy":
                values = [
                    (name, more, misread(name, value, (now - at) // 60)) for name, more, value in values
                ]
            lines += [f"libvirt_domain_{name}{{{labels}{more}}} {value} {at}" for name, more, value in values]
    return "\n".join([*lines, "# EOF\n"])


@pytest.fixture(scope="session")
def now():
    return int(time.time())


@pytest.fixture(scope="session")
def private_ca(tmp_path_factory):
    """A folder with ca.pem, and server.pem and server.key for 127.0.0.1."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    home = tmp_path_factory.mktemp("ca")
    new = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for rest in (
        "-subj /CN=private -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=home, check=True, capture_output=True)
    return home


@pytest.fixture(scope="session")
def prometheus_servers(tmp_path_factory, now, private_ca):
    """One for each exporter, and `private`: Kolla's behind TLS, with a low limit on a query's samples."""
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        pytest.skip("prometheus and promtool are not installed")
    urls, processes = {}, []
    try:
        for name, exporter in {"kolla": "kolla", "debian": "debian", "private": "kolla"}.items():
            home = tmp_path_factory.mktemp(name)
            (home / "history").write_text(history(exporter, now))
            (home / "prometheus.yml").write_text("{}")
            web = {"basic_auth_users": {LOGIN[0]: PASSWORD_HASH}}
            if name == "private":
                keys = {"cert_file": f"{private_ca}/server.pem", "key_file": f"{private_ca}/server.key"}
                web["tls_server_config"] = keys
            (home / "web.yml").write_text(json.dumps(web))
            backfill = ["promtool", "tsdb", "create-blocks-from", "openmetrics", "history", "data"]
            subprocess.run(backfill, cwd=home, check=True, capture_output=True)
            options = [
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
                "--web.config.file=web.yml",
                "--web.listen-address=127.0.0.1:0",
                *(["--query.max-samples=400"] if name == "private" else []),
            ]
            with (home / "log").open("w") as log:
                processes.append(subprocess.Popen(tethered(["prometheus", *options]), cwd=home, stderr=log))
            address = address_once_ready(processes[-1], home / "log")
            urls[name] = f"{'https' if name == 'private' else 'http'}://{address}"
        yield urls
    finally:
        for process in processes:
            process.terminate()
            process.wait()


def address_once_ready(server, log):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        said = log.read_text()
        listening = re.search(r"Listening on.*(127\.0\.0\.1:\d+)", said)
        if listening and "ready to receive web requests" in said:
            return listening[1]
        time.sleep(0.05)
    pytest.fail(f"Prometheus did not start:\n{log.read_text()}")


@pytest.fixture
def prometheus(prometheus_servers, now, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_USERNAME", LOGIN[0])
    monkeypatch.setenv("PROMETHEUS_PASSWORD", LOGIN[1])
    for variable in ("PROMETHEUS_CA_FILE", "PROMETHEUS_TIMEOUT", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(variable, raising=False)
    for module in ("importers.cloud", "profiles"):
        monkeypatch.setattr(f"weighbridge.{module}.time", SimpleNamespace(time=lambda: now))
    return prometheus_servers


def nova_records(now):
    def stamp(hours):
        return datetime.fromtimestamp(now - hours * HOUR, UTC).strftime("%Y-%m-%dT%H:%M:%S")

    def server(uuid, created, deleted=None, specs=None, **more):
        flavor = {"vcpus": 2, "ram": 2048, "disk": 20, "ephemeral": 5, "swap": 512, "original_name": "=small"}
        return {
            "id": uuid,
            "status": "DELETED" if deleted else "ACTIVE",
            "created": stamp(created) + "Z",
            "OS-SRV-USG:launched_at": stamp(created) + ".000000",
            "OS-SRV-USG:terminated_at": deleted and stamp(deleted) + ".000000",
            "image": {"id": "image"},
            "flavor": flavor | {"extra_specs": specs or {}},
            "pinned_availability_zone": None,
            **more,
        }

    def hypervisor(host, status="enabled"):
        node = {"id": f"node-{host}", "hypervisor_hostname": f"{host}.lab.example", "service": {"host": host}}
        return node | {"state": "up", "status": status}

    specs = {
        "ssd": "true",
        "loadaware:cpu_cores": "0.7",
        "loadaware:ram_mb": "lots",
        "hw:cpu_policy": "shared",
    }
    stock = {
        "VCPU": {"total": 10, "reserved": 2, "allocation_ratio": 4.0},
        "MEMORY_MB": {"total": 16384, "reserved": 512, "allocation_ratio": 1.5},
    }
    disk = {"DISK_GB": {"total": 100, "reserved": 10, "allocation_ratio": 2.0}}
    return {
        "servers": [
            server("other-cell", 2, image="", pinned_availability_zone="east"),
            server("paused", 50),
            server("old", 100, specs=specs),
            server("unseen", 0.5),
            server("failed", 1, **{"status": "ERROR", "OS-SRV-USG:launched_at": None}),
            server("gone", 3, deleted=1),
        ],
        "server_groups": [],
        "flavors": [{"id": "1", "name": "=small", "vcpus": 2, "ram": 2048, "extra_specs": {}}],
        "hypervisors": [hypervisor("cmp1"), hypervisor("cmp3", "disabled"), hypervisor("cmp2")],
        "aggregates": [
            {
                "id": 1,
                "name": "fast",
                "hosts": ["cmp1"],
                "availability_zone": None,
                "metadata": {"ssd": "true"},
            },
            {
                "id": 2,
                "name": "hall",
                "hosts": ["cmp1"],
                "availability_zone": "east",
                "metadata": {"availability_zone": "east"},
            },
        ],
        "inventories": {"node-cmp1": stock | disk, "node-cmp2": stock, "node-cmp3": stock},
    }


class FakeOpenStack(BaseHTTPRequestHandler):
    """Answers reads and logins only, two records to a page."""

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.answer(url.path.strip("/").split("/"), dict(parse_qsl(url.query)))
        content = json.dumps(body or {"forbidden": {"message": "Policy does not allow it"}}).encode()
        self.send_response(200 if body else 403)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        """Keystone's token, with a Nova in two regions."""
        self.rfile.read(int(self.headers["Content-Length"]))
        endpoints = [
            {"region": name, "region_id": name, "interface": "public", "url": f"{self.server.url}/{name}"}
            for name in ("east", "west")
        ]
        token = {
            "expires_at": "2999-01-01T00:00:00Z",
            "catalog": [{"type": "compute", "endpoints": endpoints}],
        }
        self.send_response(201)
        self.send_header("X-Subject-Token", "token")
        self.end_headers()
        self.wfile.write(json.dumps({"token": token}).encode())

    def answer(self, path, query):
        records = self.server.records
        match path:
            case ["compute", "v2.1"]:
                return self.version("v2.1", "2.1", "2.100")
            case ["placement"]:
                return self.version("v1.0", "1.0", "1.39")
            case ["compute", _, "os-aggregates"]:
                return {"aggregates": records["aggregates"]}
            case ["compute", _, "os-hypervisors", "detail"] if "hypervisors" in records:
                return self.page("hypervisors", records["hypervisors"], query)
            case ["compute", _, "servers", "detail"] if query.get("all_tenants") == "True":
                deleted = query.get("deleted") == "True"
                servers = [one for one in records["servers"] if (one["status"] == "DELETED") == deleted]
                return self.page("servers", servers, query)
            case ["compute", _, "os-server-groups"] if "server_groups" in records and query["all_projects"]:
                first = int(query["offset"])
                return {"server_groups": records["server_groups"][first : first + int(query["limit"])]}
            case ["compute", _, "flavors", "detail"]:
                return {"flavors": records["flavors"]}
            case ["placement", "resource_providers"]:
                return {"resource_providers": [{"uuid": uuid} for uuid in records["inventories"]]}
            case ["placement", "resource_providers", uuid, "inventories"]:
                return {"inventories": records["inventories"][uuid], "resource_provider_generation": 1}
        return None

    def version(self, name, lowest, highest):
        link = {"rel": "self", "href": self.server.url + self.path}
        limits = {"min_version": lowest, "max_version": highest}
        return {"versions": [{"id": name, "status": "CURRENT", "links": [link], **limits}]}

    def page(self, key, records, query):
        first = [record["id"] for record in records].index(query["marker"]) + 1 if "marker" in query else 0
        page = records[first : first + 2]
        if len(page) < 2:
            return {key: page}
        onward = (
            f"{self.server.url}{urlsplit(self.path).path}?{urlencode(query | {'marker': page[-1]['id']})}"
        )
        return {key: page, f"{key}_links": [{"rel": "next", "href": onward}]}

    def log_message(self, *args):
        pass


@pytest.fixture
def fake_cloud(now, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeOpenStack) as server:
        server.records, server.url = nova_records(now), f"http://127.0.0.1:{server.server_port}"
        entry = {
            "auth_type": "none",
            "compute_endpoint_override": f"{server.url}/compute/v2.1",
            "placement_endpoint_override": f"{server.url}/placement",
        }
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"fake": entry}}))
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
        monkeypatch.setenv("OS_CLOUD", "fake")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def connection(fake_cloud):
    return openstack.connect(cloud="fake")


@pytest.fixture
def add_vm(fake_cloud):
    """Adds a running VM that is like `paused`, but for its extra specs and the keywords."""

    def add(uuid, specs=None, host="cmp1", **more):
        like = next(server for server in fake_cloud.records["servers"] if server["id"] == "paused")
        flavor = like["flavor"] | {"extra_specs": specs or {}}
        fake_cloud.records["servers"].append(
            like | {"id": uuid, "flavor": flavor, "OS-EXT-SRV-ATTR:host": host, **more}
        )

    return add
