"""KVM guests, on the virtualisation that the emulated CPU offers. Their lab goes with the machine."""


def test_a_kvm_guest_boots_in_its_hosts_capped_group(machine):
    machine.sudo(machine.layers_command("kvm"))
    instances = "/var/lib/weighbridge/machine/hosts/compute1/instances"
    machine.sudo(f"install -m 644 /var/cache/weighbridge/images/guest-*/guest.qcow2 {instances}")
    machine.start_guest("kvm")
    assert "kvm-clock" in machine.in_guest("cat /sys/devices/system/clocksource/*/available_clocksource")
    assert machine.on_compute("cat /proc/$(pgrep qemu-system)/cgroup").startswith("0::/machine/")
    assert machine.on_compute("cat /sys/fs/cgroup/machine/cpu.max") == "6000 20000"
