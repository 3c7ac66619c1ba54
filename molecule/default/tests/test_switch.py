"""Cases 17 and 28: a switch that would not work, and a scheduler that is slow to return."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from weighbridge.errors import WeighbridgeError
from weighbridge.testbed.driver import policy_of

DROP_IN = "/run/systemd/system/nova-scheduler.service.d"
POLICY = "/etc/nova/nova-scheduler.conf.d/policy.conf"


@pytest.fixture
def controller(on, use_policy):
    use_policy("nova-default")
    host = on("controller")
    yield host
    host.check_output(f"rm -rf {DROP_IN} /etc/nova/nova-scheduler.conf.d/own.conf; systemctl daemon-reload")


def main_pid(controller):
    return controller.check_output("systemctl show --value --property=MainPID nova-scheduler")


def start_with(controller, script):
    unit = f"[Service]\nExecStart=\nExecStart=/bin/sh -c '{script}; exec /opt/openstack/bin/nova-scheduler'\n"
    controller.check_output(
        f"mkdir -p {DROP_IN}; printf %s >{DROP_IN}/test.conf; systemctl daemon-reload", unit
    )


@pytest.mark.role(name="scheduler")
def test_a_filter_that_is_not_available_is_caught_before_the_restart(lab, controller):
    own = "[filter_scheduler]\nenabled_filters = ComputeFilter,MissingFilter\n"
    controller.check_output("printf %s >/etc/nova/nova-scheduler.conf.d/own.conf", own)
    before = main_pid(controller), controller.file(POLICY).content
    with pytest.raises(WeighbridgeError, match="enabled but not available: MissingFilter"):
        lab.set_policy("headroom")
    assert (main_pid(controller), controller.file(POLICY).content) == before


@pytest.mark.role(name="scheduler")
@pytest.mark.long
def test_a_scheduler_that_does_not_come_up_is_rolled_back(lab, controller, place):
    start_with(controller, f"! grep -q nova-ram {POLICY} || exit 1")
    before = controller.file(POLICY).content
    with pytest.raises(WeighbridgeError, match=r"(?s)rolled back.*keeps ending"):
        lab.set_policy("nova-ram")
    assert controller.file(POLICY).content == before
    assert policy_of(lab.confirmed_settings()) == "nova-default"
    assert place().fault is None


@pytest.mark.long
def test_changed_code_under_the_same_policy_restarts_the_scheduler(lab, controller):
    controller.check_output("echo older >>/var/lib/nova-loadaware/active/policy.zip")
    before = main_pid(controller)
    lab.set_policy("nova-default")
    assert main_pid(controller) != before
    before = main_pid(controller)
    lab.set_policy("nova-default")
    assert main_pid(controller) == before


@pytest.mark.long
def test_workers_that_take_160_s_are_waited_for(lab, controller, place):
    start_with(controller, "sleep 160")
    assert policy_of(lab.set_policy("nova-ram")) == "nova-ram"
    assert place().launch_s < 60


@pytest.mark.long
def test_a_campaign_goes_back_to_a_policy_without_the_playbook(lab, controller, monkeypatch):
    with lab.campaign():
        lab.claim()
        first = lab.set_policy("nova-subset3")
        lab.set_policy("nova-default")
        with monkeypatch.context() as patch:
            patch.setattr(lab, "_play", lambda *_, **__: pytest.fail("the playbook ran"))
            assert lab.set_policy("nova-subset3") == first
        assert lab.running_settings() == first


PINGS = """
import os, time
from concurrent.futures import ThreadPoolExecutor
import oslo_messaging as messaging
from nova.conf import CONF

messaging.set_transport_defaults("nova")
CONF([], project="nova")
any_scheduler = messaging.Target(topic="scheduler", namespace="baseapi", version="1.0")
client = messaging.get_rpc_client(messaging.get_rpc_transport(CONF), any_scheduler, timeout=30)
pool, calls = ThreadPoolExecutor(200), []
while len(calls) < 150:
    calls.append(pool.submit(client.call, {"user_id": None, "project_id": None}, "ping", arg=""))
    time.sleep(0.2)
print(sum(bool(each.exception()) for each in calls), "lost", flush=True)
os._exit(0)
"""


def test_no_request_is_lost_while_the_scheduler_restarts(lab, controller):
    lab.set_policy("nova-default")
    with ThreadPoolExecutor(1) as pool:
        said = pool.submit(
            controller.check_output, "cd /; runuser -u nova -- /opt/openstack/bin/python -c %s", PINGS
        )
        lab.set_policy("nova-ram")
    assert said.result() == "0 lost"
