import base64
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from weighbridge.errors import WeighbridgeError
from weighbridge.provision.files import zipped_package
from weighbridge.provision.server import running_policy
from weighbridge.provision.server.scheduler_files import Installation

PLUGIN = Path(__file__).parents[2] / "scheduler_plugin" / "nova_loadaware"
OLD, NEW = (base64.b64encode(code).decode() for code in (b"old code", b"new code"))


@pytest.fixture
def host(tmp_path):
    (site := tmp_path / "site").mkdir()
    (tmp_path / "nova").mkdir()

    def files(name="policy", dry=False, campaign=""):
        return Installation(tmp_path / "home", tmp_path / "nova" / "conf.d" / f"{name}.conf", dry, campaign)

    def install(policy, plugin=OLD, **which):
        made = files(**which)
        made.install(f"# policy: {policy}\npassword = secret\n", plugin, site, os.getuid(), os.getgid())
        return made

    def tree():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    return SimpleNamespace(files=files, install=install, tree=tree, site=site)


def test_removal_leaves_every_file_as_it_was(host):
    before = host.tree()
    host.install("minmax").keep()
    host.install("headroom", NEW)
    host.files().remove()
    host.files().purge()
    assert host.tree() == before


def test_one_installations_removal_spares_another(host):
    host.install("minmax").keep()
    before = host.tree()
    host.install("headroom", NEW, name="visit").keep()
    host.files("visit").remove()
    host.files("visit").purge()
    assert host.tree() == before


def test_a_roll_back_returns_to_the_last_switch_that_was_confirmed(host):
    host.install("minmax").keep()
    before = host.tree()
    host.install("headroom", NEW)  # killed before it was confirmed
    host.install("nova-ram", NEW)
    host.files().undo()
    assert host.tree() == before


def give_back(files):
    files.restore()
    files.release()


def test_a_campaign_puts_back_the_very_files_that_it_found(host):
    host.install("headroom").keep()
    before = host.tree()
    for policy in ("minmax", "nova-ram"):
        host.install(policy, NEW, campaign="one").keep()
    give_back(host.files(campaign="one"))
    assert host.tree() == before


def test_a_killed_campaign_is_undone_under_any_testbeds_name(host):
    before = host.tree()
    host.install("minmax", name="theirs", campaign="one").keep()
    host.install("nova-ram", name="theirs", campaign="one")  # killed before it was confirmed
    give_back(host.files("mine"))
    assert host.tree() == before


def test_a_campaign_returns_to_no_switch_that_was_not_confirmed(host):
    host.install("headroom").keep()
    before = host.tree()
    host.install("nova-ram")
    host.install("minmax", campaign="one").keep()
    give_back(host.files(campaign="one"))
    assert host.tree() == before


@pytest.mark.parametrize("other", [{}, {"campaign": "two"}, {"name": "visit"}])
def test_nothing_else_changes_a_scheduler_that_a_campaign_has(host, other):
    host.install("minmax", campaign="one").keep()
    during = host.tree()
    for change in (lambda: host.install("headroom", **other), host.files(**other).remove):
        with pytest.raises(WeighbridgeError, match="weighbridge policy restore"):
            change()
    give_back(host.files(campaign="two"))
    assert host.tree() == during


def test_changed_code_under_the_same_policy_calls_for_a_restart(host):
    stamp = host.install("minmax").home / "changed"
    os.utime(stamp, (0, 0))
    assert (host.install("minmax").changes, stamp.stat().st_mtime) == ([], 0)
    assert host.install("minmax", NEW).changes
    assert stamp.stat().st_mtime > 0


def test_check_mode_shows_the_change_without_its_password_and_makes_none(host):
    before = host.tree()
    shown = host.install("minmax", dry=True).changes
    assert {"+# policy: minmax", "+password = ***"} <= set(shown)
    assert host.tree() == before


def test_a_file_of_the_clouds_own_is_neither_replaced_nor_removed(host):
    own = host.files().settings_file
    own.parent.mkdir()
    own.write_text("[DEFAULT]\n")
    with pytest.raises(WeighbridgeError, match="is not the kit's"):
        host.install("minmax")
    host.files().remove()
    assert own.read_text() == "[DEFAULT]\n"


def test_python_imports_the_plugin_that_was_installed(host):
    installed = host.install("minmax", zipped_package(PLUGIN))
    program = (
        f"import site; site.addsitedir('{host.site}'); import nova_loadaware.policies as p; print(p.__file__)"
    )
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", program], text=True)
    assert printed.startswith(str(installed.code))


@pytest.fixture
def wait_for(monkeypatch):
    """Runs running_policy's wait on a fake clock, against a fake scheduler."""

    def wait(pid_at, serving_from):
        clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
        clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
        monkeypatch.setattr(running_policy, "time", clock)
        monkeypatch.setattr(running_policy, "scheduler_pid", lambda *where: pid_at(clock.now))
        monkeypatch.setattr(running_policy, "is_serving", lambda pid: clock.now >= serving_from)
        monkeypatch.setattr(running_policy, "run", lambda *command: "active")
        try:
            running_policy.confirm("nova-scheduler")
        except WeighbridgeError as error:
            return round(clock.now), str(error).partition(".")[0]
        return round(clock.now), ""

    return wait


def test_a_slow_scheduler_is_waited_for_and_a_broken_one_is_not(wait_for):
    assert wait_for(lambda now: 7, serving_from=160) == (160, "")
    assert wait_for(lambda now: 7, serving_from=1000) == (300, "nova-scheduler does not answer")
    assert wait_for(lambda now: 1 + now // 5, serving_from=1000) == (15, "nova-scheduler keeps ending")
