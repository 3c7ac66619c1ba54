"""The machine is what lab teams have, and the kit's first words on it are right."""


def test_it_is_debian_13_with_cgroup_v2_apparmor_docker_and_no_way_out(machine, docker_serves):
    assert machine.output(". /etc/os-release; echo $ID $VERSION_ID") == "debian 13"
    assert machine.output("stat -fc %T /sys/fs/cgroup") == "cgroup2fs"
    assert "docker-default (enforce)" in machine.sudo("cat /sys/kernel/security/apparmor/profiles")
    assert "password is required" in machine.run("sudo --reset-timestamp --non-interactive true").stderr
    assert machine.output("ip route show default") == ""
    assert docker_serves()


def test_without_sudo_that_is_all_that_lacks_and_nothing_is_installed(machine):
    done = machine.run("./weighbridge run")
    assert (done.rc, done.stderr.splitlines()[1:]) == (1, ["- root: run the same command with sudo"])
    assert machine.run("test -e ~/.cache/weighbridge").rc == 1


def test_a_full_disk_is_named_before_anything_is_installed(machine):
    machine.sudo("mkdir -p /var/lib/weighbridge; mount -t tmpfs -o size=1M full /var/lib/weighbridge")
    try:
        done = machine.run("echo tester | sudo --stdin --prompt= ./weighbridge run")
    finally:
        machine.sudo("umount /var/lib/weighbridge")
    assert done.rc == 1
    assert [line.partition(",")[0] for line in done.stderr.splitlines()[1:]] == [
        "- disk: 8 GiB are needed in /var/lib/weighbridge"
    ]


def test_the_packages_to_install_and_a_dropped_proxy_are_named(machine):
    done = machine.run("echo tester | https_proxy=http://127.0.0.1:9 sudo -S -p '' ./weighbridge run absent")
    proxy, packages, refusal = done.stderr.splitlines()
    assert {"podman", "iperf3"} <= set(packages.split())
    assert "runc" not in packages  # Docker has brought it
    assert proxy.endswith("sudo --preserve-env=https_proxy")
    assert "absent: no such file" in refusal
