import json
import os
import subprocess
import sys
import threading
import time
from importlib import metadata
from pathlib import Path

import pytest

from nova_loadaware.scheduling.refresher import Refresher
from nova_loadaware.scheduling.survey import Survey


@pytest.mark.parametrize(("backend", "workers"), [("threading", 2), ("eventlet", 2), ("eventlet", 1)])
def test_every_worker_refreshes_and_no_other_fork_does(fake_prometheus, tmp_path, backend, workers):
    if backend == "threading" and metadata.version("nova").startswith("31."):
        pytest.skip("Nova 31 runs on eventlet only")
    conf = tmp_path / "nova.conf"
    conf.write_text(
        f"[scheduler]\nworkers = {workers}\n[loadaware]\nprometheus_url = {fake_prometheus.url}\n"
        "refresh_interval = 0.1\nsample_interval = 1\n"
        f"state_dir = {tmp_path}/state\n"
    )
    command = [
        sys.executable,
        Path(__file__).with_name("forking_scheduler.py"),
        tmp_path,
        "--config-file",
        conf,
    ]
    env = os.environ | {"OS_NOVA_DISABLE_EVENTLET_PATCHING": str(backend == "threading")}
    with subprocess.Popen(command, env=env, start_new_session=True) as scheduler:
        try:
            deadline = time.monotonic() + 120
            while len(list(tmp_path.glob("*.json"))) < workers and time.monotonic() < deadline:
                assert scheduler.poll() is None
                time.sleep(0.05)
        finally:
            scheduler.terminate()
        assert scheduler.wait(60) == 0

    expected = {
        "hosts_at_birth": ["a", "b"],
        "refreshed_before_any_request": True,
        "ranking": ["a", "b"],
        "recorded": True,
        "threads_in_parent": 1 if workers > 1 else 3,  # a lone eventlet worker is not forked
        "threads_in_parents_subprocess": 1,
        "threads_in_workers_subprocess": 1,
        "threads_in_workers_fork": 1,
    }
    assert [json.loads(path.read_text()) for path in tmp_path.glob("*.json")] == [expected] * workers


def test_a_refresher_starts_once_and_no_request_waits_for_it(cloud):
    cloud.measure("a")
    monitor = cloud.monitor()
    fetching, release, fetchers = threading.Event(), threading.Event(), []

    def hang(after, until, step):
        fetchers.append(threading.current_thread())
        fetching.set()
        release.wait(30)

    cloud.source.fetch = hang
    cloud.now += 60
    refresher = Refresher(monitor.refresh, 15)
    try:
        for _ in range(3):
            refresher.start()
            assert Survey(monitor, [cloud.host("a")]).any_measured
            assert fetching.wait(30)
    finally:
        refresher.stop()
        release.set()
    [fetcher] = fetchers
    assert fetcher is not threading.current_thread()
    fetcher.join(30)
    assert not fetcher.is_alive()
