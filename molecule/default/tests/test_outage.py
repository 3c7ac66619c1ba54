import time

import pytest


@pytest.fixture(scope="module", autouse=True)
def _prometheus_stopped(on, cloud, use_policy, telemetry, wait_until):
    use_policy("minmax+filter")
    on("controller").check_output("systemctl stop prometheus")
    time.sleep(float(cloud.loadaware["max_sample_age"]))
    yield
    on("controller").check_output("systemctl start prometheus")
    wait_until(lambda: not telemetry.current().gaps, "telemetry was back")


def test_a_vm_boots_and_the_log_says_why_load_was_ignored(fleet, scheduler_log):
    vm = fleet.launch("during-outage", "small")
    assert vm.host == "compute1"  # the most free allocation
    fleet.guest(vm).wait_for_ssh()
    (line,) = [line for line in scheduler_log(vm).splitlines() if "Load ignored" in line]
    assert "Prometheus" in line
    assert "cannot be reached" in line


def test_status_says_so(weighbridge):
    status = weighbridge("status")
    assert status.returncode == 1
    assert "controller is not running prometheus" in status.stdout


def test_headroom_starts_without_it(use_policy, place, scheduler_log):
    use_policy("headroom")
    vm = place()
    assert vm.fault is None
    assert "Load ignored" in scheduler_log(vm)
