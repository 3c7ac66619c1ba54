"""Serves the CPU of a lab host's guests and the host's memory, against its caps, under node-exporter's names.

node-exporter would report the whole machine. With its names kept, the queries are those of real hosts.
Values are read at the scrape, since a file written once a second would add 7 % of noise to a 15 s rate.
"""

import os
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import NamedTuple

PORT = 9101
V1, V2 = (
    Path("/run/hostcg"),
    Path("/sys/fs/cgroup"),
)  # the first is where the entry point keeps v1's controllers
MACHINE_CORES = os.cpu_count() or 1
MACHINE_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


class Reading(NamedTuple):
    cpu_s: float
    cores: float
    memory_limit: int
    memory_used: int  # without the page cache, which is given back on demand


def table(path: Path) -> dict[str, int]:
    return {key: int(value) for key, value in map(str.split, path.read_text().splitlines())}


def read_v1(root: Path) -> Reading:
    def number(name: str) -> int:
        controller = name.partition(".")[0]
        return int((root / controller / ("" if controller == "memory" else "machine") / name).read_text())

    quota, memory = number("cpu.cfs_quota_us"), table(root / "memory/memory.stat")
    return Reading(
        number("cpuacct.usage") / 1e9,
        quota / number("cpu.cfs_period_us") if quota > 0 else MACHINE_CORES,
        min(number("memory.limit_in_bytes"), MACHINE_BYTES),
        number("memory.usage_in_bytes") - memory["total_active_file"] - memory["total_inactive_file"],
    )


def read_v2(root: Path) -> Reading:
    quota, period = (root / "machine/cpu.max").read_text().split()
    limit, memory = (root / "memory.max").read_text().strip(), table(root / "memory.stat")
    return Reading(
        table(root / "machine/cpu.stat")["usage_usec"] / 1e6,
        MACHINE_CORES if quota == "max" else int(quota) / int(period),
        MACHINE_BYTES if limit == "max" else int(limit),
        int((root / "memory.current").read_text()) - memory["active_file"] - memory["inactive_file"],
    )


def read() -> Reading:
    return read_v1(V1) if V1.exists() else read_v2(V2)


class Counters:
    """One CPU that stands for the host's whole quota."""

    def __init__(self) -> None:
        self.last: tuple[float, float] | None = None
        self.busy = self.idle = 0.0

    def page(self, reading: Reading, now: float) -> str:
        cpu_s, then = self.last or (reading.cpu_s, now)
        elapsed = now - then
        busy = min((reading.cpu_s - cpu_s) / reading.cores, elapsed)
        self.busy, self.idle = self.busy + busy, self.idle + elapsed - busy
        self.last = reading.cpu_s, now
        return (
            "# TYPE node_cpu_seconds_total counter\n"
            f'node_cpu_seconds_total{{cpu="0",mode="user"}} {self.busy}\n'
            f'node_cpu_seconds_total{{cpu="0",mode="idle"}} {self.idle}\n'
            f"node_memory_MemTotal_bytes {reading.memory_limit}\n"
            f"node_memory_MemAvailable_bytes {max(reading.memory_limit - reading.memory_used, 0)}\n"
        )


def serve(port: int, page: Callable[[], str]) -> None:
    class Metrics(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            try:
                text = page()
            except FileNotFoundError:  # until the host is capped
                self.send_response_only(503)
                self.end_headers()
                return
            self.send_response_only(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(text.encode())

    HTTPServer(("", port), Metrics).serve_forever()


if __name__ == "__main__":
    counters = Counters()
    serve(PORT, lambda: counters.page(read(), time.monotonic()))
