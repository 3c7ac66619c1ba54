"""What a guest gets of its host, and what the kit's readings of it say."""

import subprocess
import time

import pytest

from weighbridge import profiles
from weighbridge.campaign.fleet import Fleet
from weighbridge.importers.prometheus import Prometheus
from weighbridge.workloads.job import start_neighbour

pytestmark = [pytest.mark.guests, pytest.mark.role(name="lab_images"), pytest.mark.role(name="guest_image")]

HOST = "compute3"


@pytest.fixture(scope="module")
def vm(fleet):
    return fleet.launch("looked-at", "web", host=HOST)


@pytest.fixture(scope="module")
def guest(fleet, vm):
    (guest := fleet.guest(vm)).wait_for_ssh()
    return guest


@pytest.fixture
def _containers(cloud):
    if cloud.measured_on != "container":
        pytest.skip("is about container guests")


def test_it_has_its_flavors_size_and_no_way_out(guest):
    name, cpus, memory_kb = guest.run("hostname; nproc; awk '/^MemTotal/ { print $2 }' /proc/meminfo").split()
    assert (name.removesuffix(".novalocal"), cpus) == ("looked-at", "1")  # a config drive adds Nova's domain
    assert 0.7 * 256 < int(memory_kb) / 1024 <= 256
    assert guest.run("ip route show default") == ""


def test_its_tcp_is_debians_whatever_this_machine_uses(guest):
    assert "cubic" in guest.run("ss --tcp --info state established").split()


def test_case_69_it_finds_its_key_on_the_sata_drive_of_a_q35_machine(cloud, fleet):
    if cloud.measured_on == "container":
        pytest.skip("is about VMs")
    glance = cloud.connect().image
    image = glance.update_image(glance.find_image(cloud.image), hw_machine_type="q35")
    try:
        vm = fleet.launch("modern", "small", host="compute1")
    finally:
        glance.update_image(image, hw_machine_type="pc")
    (guest := fleet.guest(vm)).wait_for_ssh()
    assert "ahci" in guest.run("ls /sys/bus/pci/devices/0000:00:1f.2/driver/module/drivers")


@pytest.mark.usefixtures("_containers")
def test_a_busy_guest_gets_no_more_than_the_cpu_cap(guest, cloud):
    script = "bash -c 'TIMEFORMAT=\"%R %U %S\"; time timeout 3 sha256sum /dev/zero' 2>&1 || true"
    elapsed, user, system = map(float, guest.run(script).split())
    assert 0 < (user + system) / elapsed <= 1.1 * cloud.computes[HOST].cpu_cores


@pytest.mark.usefixtures("_containers")
def test_its_files_are_its_own_and_outlast_a_reboot(guest, vm, cloud, on):
    guest.run("echo kept >/root/mine")
    assert not on(HOST).file("/var/lib/guest-root/root/mine").exists
    nova = cloud.connect().compute
    nova.reboot_server(vm.id, "HARD")
    nova.wait_for_server(nova.get_server(vm.id), interval=0.5)
    guest.wait_for_ssh()
    assert guest.run("cat /root/mine") == "kept\n"


@pytest.mark.usefixtures("_containers")
@pytest.mark.long
def test_its_disk_load_is_capped_and_learned(guest, cloud, telemetry, tmp_path):
    with start_neighbour("disk", guest, 60, tmp_path / "job"):
        time.sleep(telemetry.lag_s + profiles.LEAST_SAMPLES)
        found, _ = profiles.learn(cloud.connect(), Prometheus.of(cloud), cloud.guest_exporter, 15, 1)
        assert telemetry.current().load[HOST]["disk"] == pytest.approx(1, abs=0.2)
    (hints,) = [profile.hints for profile in found if profile.flavor == "web"]
    # Reads and writes are capped apart.
    assert 1 <= hints["disk_iops"] / cloud.computes[HOST].disk_iops <= 2.2
    assert hints["disk_mbyte_s"] == pytest.approx(hints["disk_iops"] * 4096 / 1e6, rel=0.3)


@pytest.mark.usefixtures("_containers")
def test_another_image_is_refused_by_name(cloud, fleet, tmp_path):
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", disk := tmp_path / "other", "1M"], check=True)
    glance = cloud.connect().image
    image = glance.create_image("other", data=disk.read_bytes(), disk_format="qcow2", container_format="bare")
    try:
        refused = Fleet(cloud.model_copy(update={"image": image.id})).launch("other", "small", host=HOST)
    finally:
        glance.delete_image(image)
    assert "container guests run only the image weighbridge" in refused.fault
    assert fleet.launch("after", "small", host=HOST).fault is None  # and clears the failed build
