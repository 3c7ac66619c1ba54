"""Every layer of a lab that touches the kernel, beside Docker. Each test goes on from the one before."""

import json
import re

import pytest

NETWORK = "ip -brief address; ip route; iptables-save | grep -e ^-A; sysctl net.ipv4.ip_forward"


@pytest.fixture(scope="module", autouse=True)
def network_before(machine, docker_serves):
    """The machine uses the lab's own addresses, and Docker has Keystone's port."""
    machine.sudo("ip link add office up type dummy || true; ip address replace 10.77.0.10/24 dev office")
    return machine.sudo(NETWORK)


def guests_cores(machine):
    """Measured in the guest, whose loop would take a whole core."""
    timed = machine.in_guest(
        "TIMEFORMAT='%R %U %S'; { time timeout 15 sh -c 'while :; do :; done'; } 2>&1; true"
    )
    wall, user, system = map(float, timed.split())
    return (user + system) / wall


def test_a_build_that_was_killed_is_carried_on(machine):
    machine.sudo(f"""
        setsid {machine.layers_command()} >/var/log/killed.log 2>&1 </dev/null &
        until test -d /var/lib/weighbridge/machine/hosts/compute1; do kill -0 $!; sleep 0.2; done
        pkill -KILL --session $!
    """)
    machine.sudo(machine.layers_command())
    assert machine.on_compute("systemctl --failed --no-legend") == ""
    assert machine.on_compute("ip route show default") == ""


def test_docker_and_the_machines_network_are_as_they_were(machine, docker_serves, network_before):
    assert machine.sudo(NETWORK) == network_before
    assert docker_serves()


def test_a_container_guest_boots_and_keeps_to_its_hosts_cpu_cap(machine):
    machine.start_guest("lxc")
    assert machine.in_guest("hostname") == "guest"
    assert guests_cores(machine) == pytest.approx(0.3, rel=0.15)


def test_the_cpu_cap_outlasts_systemds_own_use_of_the_controller(machine):
    reshuffle = "systemd-run --wait --quiet --property CPUWeight=50 true; systemctl daemon-reload"
    machine.sudo(reshuffle)
    machine.on_compute(reshuffle)
    assert guests_cores(machine) == pytest.approx(0.3, rel=0.15)


def test_the_disk_caps_hold_in_a_guest(machine):
    def seconds(copy):
        return float(re.search(r"copied, (\S+) s", machine.in_guest(f"dd {copy} 2>&1"))[1])

    write = "if=/dev/zero of=/root/file oflag=direct conv=notrunc"
    assert 50 * 2**20 / seconds(f"{write} bs=1M count=50") == pytest.approx(5e6, rel=0.2)
    assert 500 / seconds(f"{write} bs=4k count=500") == pytest.approx(50, rel=0.2)
    assert 500 / seconds("if=/root/file of=/dev/null iflag=direct bs=4k count=500") == pytest.approx(
        50, rel=0.2
    )


@pytest.mark.parametrize("direction", ["", "--reverse"])
def test_the_network_cap_holds(machine, direction):
    machine.in_guest("iperf3 --server --one-off --daemon; until ss -ltn | grep -q :5201; do sleep 0.2; done")
    measured = json.loads(machine.in_lab_network(f"iperf3 --client 10.78.0.50 --time 8 --json {direction}"))
    assert measured["end"]["sum_received"]["bits_per_second"] == pytest.approx(4e6, rel=0.2)


def test_the_exporters_read_the_host_and_its_guest(machine):
    def metric(port, name):
        page = machine.in_lab_network(f"busybox wget -qO- http://10.77.0.11:{port}/metrics")
        return float(re.search(rf"^{name}\S* (\S+)", page, re.MULTILINE)[1])

    assert metric(9101, "node_memory_MemTotal_bytes") == int(
        machine.on_compute("cat /sys/fs/cgroup/memory.max")
    )
    assert metric(9100, "node_disk_writes_completed_total") > 400
    assert metric(9177, "libvirt_domain_info_cpu_time_seconds_total") > 8
    assert metric(9177, "libvirt_domain_block_stats_write_bytes_total") > 1e6


def test_after_a_reboot_the_lab_is_started_and_capped_again(machine, docker_serves):
    machine.reboot()
    machine.sudo(machine.layers_command())
    machine.start_guest("lxc")
    assert guests_cores(machine) == pytest.approx(0.3, rel=0.15)


def test_down_leaves_nothing_and_docker_still_serves(machine, docker_serves):
    assert machine.lab_parts()
    machine.weighbridge("down")
    assert machine.lab_parts() == ""
    assert docker_serves()
