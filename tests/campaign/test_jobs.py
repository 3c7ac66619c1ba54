import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from weighbridge.workloads import definition
from weighbridge.workloads.guest import CommandError, Guest
from weighbridge.workloads.job import Job


class EmptyPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.send_header("Connection", "close")
        self.end_headers()


def test_the_web_workload_drives_real_locust(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyPage) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        guest = Guest(f"127.0.0.1:{server.server_port}", "root", Path("unused"))
        with Job(definition.load("web"), guest, 1, tmp_path / "a web") as job:
            job.start()
            got = job.measurement()
        server.shutdown()
    assert got.succeeded > 0
    assert (got.failed, got.throughput) == (0, got.succeeded)


def test_a_script_stops_at_its_first_failure_and_keeps_its_own_stdin(fake_ssh):
    guest = Guest("127.0.0.1", "root", Path("unused"))
    assert guest.run("cat\necho after") == "after\n"
    with pytest.raises(CommandError, match=r"exited with 1: before$"):
        guest.run("echo before\nfalse\necho after")


def test_a_guest_that_never_answers_is_named_with_the_last_cause(fake_ssh):
    fake_ssh.with_suffix(".down").touch()
    with pytest.raises(CommandError, match=r"no answer.*127\.0\.0\.1.*No route to host"):
        Guest("127.0.0.1", "root", Path("unused")).wait_for_ssh(timeout_s=0)
