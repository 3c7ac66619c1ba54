from pathlib import Path

import pytest

from weighbridge.errors import WeighbridgeError
from weighbridge.testbed import ansible
from weighbridge.testbed.ansible import follow

OUTPUT = """\
PLAY [Computes] ****
TASK [weighbridge.lab.lab_cloud : Wait for libvirt] ****
fatal: [compute1]: FAILED! => retried and forgiven
...ignoring
TASK [weighbridge.lab.lab_cloud : Bridge the guests' network] ****
ok: [compute1]
fatal: [compute2]: FAILED! =>
    msg: no such device
fatal: [compute3]: FAILED! =>
    msg: no such bridge
NO MORE HOSTS LEFT ****
PLAY RECAP ****
compute1 : ok=2
""".splitlines(keepends=True)


def test_each_play_and_task_is_reported():
    steps = []
    follow(OUTPUT, lambda *step: steps.append(step))
    assert steps == [
        ("Computes", ""),
        ("Computes", "Wait for libvirt"),
        ("Computes", "Bridge the guests' network"),
    ]


def test_the_last_failure_is_returned_for_every_host_with_its_task():
    assert follow(OUTPUT, lambda *step: None).splitlines() == [
        "Bridge the guests' network:",
        "fatal: [compute2]: FAILED! =>",
        "    msg: no such device",
        "fatal: [compute3]: FAILED! =>",
        "    msg: no such bridge",
    ]


def test_a_clean_run_has_no_failure():
    assert follow(OUTPUT[:2], lambda *step: None) == ""


def test_a_failure_is_read_whatever_output_the_environment_asks_for(tmp_path, monkeypatch):
    (tmp_path / "playbooks").mkdir()
    (tmp_path / "playbooks" / "fails.yml").write_text("- {hosts: localhost, tasks: [fail: {msg: no disk}]}")
    monkeypatch.setattr(ansible, "PROJECT", tmp_path)
    monkeypatch.setenv("ANSIBLE_FORCE_COLOR", "1")
    monkeypatch.setenv("ANSIBLE_STDOUT_CALLBACK", "minimal")
    with (tmp_path / "lock").open("w") as lock, pytest.raises(WeighbridgeError, match="msg: no disk"):
        ansible.run_playbook("fails", "localhost,", tmp_path / "log", lambda *step: None, {}, lock.fileno())
    assert "\x1b" not in (tmp_path / "log").read_text()


def test_a_playbook_runs_to_its_end_when_the_disk_is_full(tmp_path, monkeypatch):
    (tmp_path / "playbooks").mkdir()
    task = f"command: touch {tmp_path}/done"
    (tmp_path / "playbooks" / "destroy.yml").write_text(f"- {{hosts: localhost, tasks: [{task}]}}")
    monkeypatch.setattr(ansible, "PROJECT", tmp_path)
    monkeypatch.setenv("ANSIBLE_LOCAL_TEMP", "/dev/full/scratch")
    with (tmp_path / "lock").open("w") as lock:
        ansible.run_playbook("destroy", ",", Path("/dev/full"), lambda *step: None, {}, lock.fileno())
    assert (tmp_path / "done").exists()
