import json
import subprocess

import pytest

from weighbridge.paths import PROJECT


def test_shell_has_the_credentials_and_the_network(weighbridge):
    listing = weighbridge(
        "shell", "--", "openstack", "hypervisor", "list", "-f", "value", "-c", "Hypervisor Hostname"
    )
    assert sorted(listing.stdout.split()) == ["compute1", "compute2", "compute3"]


def test_shell_passes_on_the_exit_code(weighbridge):
    assert weighbridge("shell", "--", "sh", "-c", "exit 7").returncode == 7


@pytest.mark.guests
def test_status_names_the_kind_of_guest(weighbridge, cloud):
    assert f"{cloud.measured_on} guests" in weighbridge("status").stdout


def test_status_names_a_service_that_is_stopped(weighbridge, on):
    whole = weighbridge("status", "--json")
    assert (whole.returncode, json.loads(whole.stdout)["state"]) == (0, "up")
    on("compute2").check_output("systemctl stop prometheus-node-exporter")
    try:
        status = weighbridge("status")
    finally:
        on("compute2").check_output("systemctl start prometheus-node-exporter")
    assert status.returncode == 1
    assert "compute2 is not running prometheus-node-exporter" in status.stdout


@pytest.mark.long
def test_policy_show_believes_the_running_scheduler_and_not_its_file(weighbridge, on):
    assert weighbridge("policy set", "nova-subset3").stdout == "The scheduler runs nova-subset3.\n"
    assert weighbridge("policy show").stdout.startswith("# policy: nova-subset3\n")

    edit = "sed -i 's/^host_subset_size.*/host_subset_size = 2/' /etc/nova/nova-scheduler.conf.d/policy.conf"
    on("controller").check_output(edit)
    shown = weighbridge("policy show")
    assert shown.returncode == 1
    assert "host_subset_size is 3, not 2" in shown.stderr
    assert weighbridge("policy set", "nova-default").returncode == 0


def test_the_scheduler_is_paused_only_while_the_lab_is_quiet(lab, on, place):
    state = "grep ^State /proc/$(systemctl show --value --property=MainPID nova-scheduler)/status"
    with lab.quiet():
        assert "stopped" in on("controller").check_output(state)
    assert "stopped" not in on("controller").check_output(state)
    assert place().host


@pytest.mark.long
def test_a_compute_that_cannot_keep_guests_is_not_ready(lab, on, place):
    ready = ["ansible-playbook", PROJECT / "playbooks" / "ready.yml"]
    on("compute3").check_output("mount -t tmpfs -o ro tmpfs /var/lib/nova/instances")
    try:
        done = subprocess.run(ready, env=lab.shell_environment(), input="", capture_output=True, text=True)
    finally:
        on("compute3").check_output("umount /var/lib/nova/instances")
    # A good build also clears the failure that BuildFailureWeigher would hold against the host.
    assert place(host="compute3").fault is None
    assert done.returncode != 0
    assert "compute3: Nova's fault: " in done.stdout
    assert "compute1:" not in done.stdout


@pytest.mark.long
def test_calibrate_finds_each_hosts_caps(weighbridge, cloud):
    done = weighbridge("calibrate", "--json")
    assert done.returncode == 0, done.stderr
    for host, compute in cloud.computes.items():
        declared = compute.model_dump(include={"disk_iops", "disk_mbyte_s", "net_mbit_s"})
        assert json.loads(done.stdout)[host] == pytest.approx(declared, rel=0.25)


def test_calibrate_refuses_a_host_in_use(weighbridge, place):
    place(host="compute1")
    done = weighbridge("calibrate")
    assert done.returncode == 1
    assert "compute1 runs 1 VMs" in done.stderr
