"""The emulated machine, as its user has it. The files of this scenario run in the order of their names."""

import shlex
import subprocess

import pytest
import testinfra

from weighbridge.paths import PROJECT

SSH_CONFIG = "/var/lib/weighbridge-machine/ssh.conf"
INVENTORY = "molecule/machine/inventory"
GUEST = "10.78.0.50"
START_GUEST = PROJECT / "molecule/machine/start-guest"
CACHE = "/var/cache/weighbridge"
STATE = "/var/lib/weighbridge/machine"
LAB_PARTS = """
    { ip netns list; losetup --list; findmnt --list; find /sys/fs/cgroup -maxdepth 2 -type d; ps -eo args
      find /var/lib/weighbridge /run/weighbridge -maxdepth 1 2>/dev/null || true
    } | grep -E 'w(b[.]|eighbridge[-/])machine' || true
"""


class Machine:
    def __init__(self, wait_until):
        self.host, self.wait_until = testinfra.get_host("ssh://machine", ssh_config=SSH_CONFIG), wait_until

    def run(self, script):
        return self.host.run("cd weighbridge && sh -ec %s", script)

    def output(self, script):
        done = self.run(script)
        assert done.rc == 0, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout.strip()

    def sudo(self, script):
        return self.output(f"echo tester | sudo --stdin --prompt= sh -ec {shlex.quote(script)}")

    def on_compute(self, script):
        return self.sudo(f"ssh -F {STATE}/ssh/config compute1 sh -ec {shlex.quote(shlex.quote(script))}")

    def in_lab_network(self, script):
        return self.sudo(f"nsenter --net=/run/netns/wb.machine sh -ec {shlex.quote(script)}")

    def in_guest(self, script):
        ssh = f"ssh -i {STATE}/ssh/key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        return self.in_lab_network(f"{ssh} root@{GUEST} {shlex.quote(script)}")

    def start_guest(self, kind):
        key = self.sudo(f"cat {STATE}/ssh/key.pub")
        self.on_compute(f"bash -c {shlex.quote(START_GUEST.read_text())} start-guest {kind} '{key}'")
        answers = f"if nc -zw 5 {GUEST} 22; then echo yes; fi"
        self.wait_until(lambda: self.in_lab_network(answers), "the guest answered", timeout_s=900)

    def lab_parts(self):
        return self.sudo(LAB_PARTS)

    def weighbridge(self, command, inventory=INVENTORY):
        return self.output(f"echo tester | sudo --stdin --prompt= ./weighbridge {command} -i {inventory}")

    def layers_command(self, guests="container"):
        program = (
            f"env PYTHONPYCACHEPREFIX={CACHE}/bytecode {CACHE}/environments/ansible-*/bin/ansible-playbook"
        )
        return f"{program} -i {INVENTORY} -e machine_guests={guests} molecule/machine/layers.yml"

    def ssh(self, command, **options):
        return subprocess.run(["ssh", "-F", SSH_CONFIG, "machine", command], capture_output=True, **options)

    def boot_id(self):
        """Empty until the machine has booted."""
        return self.ssh("systemctl is-system-running -q && cat /proc/sys/kernel/random/boot_id").stdout

    def reboot(self):
        before = self.boot_id()
        self.sudo("systemd-run --on-active=1 systemctl reboot")
        self.wait_for_boot(after=before)

    def wait_for_boot(self, after=b""):
        self.wait_until(lambda: self.boot_id() not in (b"", after), "the machine had booted", timeout_s=900)


@pytest.fixture(scope="session")
def machine(wait_until):
    """With a copy of this checkout in the user's home."""
    machine = Machine(wait_until)
    machine.wait_for_boot()
    files = subprocess.check_output("git ls-files -z | tar -c --null --files-from=-", shell=True, cwd=PROJECT)
    machine.ssh("mkdir -p weighbridge && tar -xC weighbridge", input=files, check=True)
    return machine


@pytest.fixture(scope="session")
def docker_serves(machine):
    """Starts the user's own container, and tells whether it still answers on its published port."""
    machine.sudo("""
        docker inspect mine >/dev/null 2>&1 && exit
        tar -cC /usr/bin busybox | docker import - mine
        docker run --detach --name mine --restart always --publish 5000:80 mine /busybox httpd -f -h /etc
    """)

    def serves():
        return machine.run("busybox wget -qT 20 -O- http://10.0.2.15:5000/hostname").rc == 0

    machine.wait_until(serves, "Docker's container answered")
    return serves
