"""Each installer's Prometheus configuration, rendered from the inventories and read by the real promtool."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from weighbridge.model.kolla import CHECKED

ROOT = Path(__file__).parents[2]
KOLLA = Path(sys.executable).parents[1] / "share/kolla-ansible/ansible"
MULTINODE = ROOT / "inventories/multinode"
pytestmark = pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")


def inventories(kind):
    folders = [*ROOT.glob("inventories/*"), *ROOT.glob("molecule/*/inventory")]
    files = [path for folder in folders if (path := folder / "group_vars/all/testbed.yml").exists()]
    return [
        str(path.parents[2].relative_to(ROOT))
        for path in sorted(files)
        if yaml.safe_load(path.read_text()).get("testbed_cloud", "quick") == kind
    ]


def accepted_jobs(path):
    done = subprocess.run(["promtool", "check", "config", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    config = yaml.safe_load(path.read_text())
    return {job["job_name"]: (config["global"] | job)["scrape_interval"] for job in config["scrape_configs"]}


@pytest.fixture
def configure(play, tmp_path):
    def run(inventory, **more):
        config = {
            "role": "kolla_config",
            "kolla_config_dir": f"{tmp_path}/kolla",
            "kolla_config_globals": "{{ kolla_globals }}",
            "kolla_config_groups": "{{ kolla_groups | default({}) }}",
            "kolla_config_user_dir": "{{ kolla_settings_dir | default('') }}",
            "kolla_config_virt_types": "{{ dict(groups.computes | product(['kvm'])) }}",
        }
        given = {"kolla_deploy_dir": f"{tmp_path}/kolla", "kolla_deploy_inventories": [str(inventory)]}
        wrapper = {"import_role": {"name": "kolla_deploy", "tasks_from": "wrapper"}, "vars": given}
        return play([config | more], inventory, [wrapper])

    return run


@pytest.fixture
def kollas_jobs(configure, with_passwords, tmp_path):
    """Kolla renders its own template, with its own variables. No host is contacted, so facts are given."""

    def render(inventory, *arguments, **more):
        with_passwords(tmp_path / "kolla")
        done = configure(inventory, **more)
        assert done.returncode == 0, done.stdout
        for name in "group_vars", "filter_plugins":
            (tmp_path / name).symlink_to(KOLLA / name)
        template = {
            "src": f"{KOLLA}/roles/prometheus/templates/prometheus.yml.j2",
            "dest": f"{tmp_path}/out.yml",
        }
        plays = [
            {
                "hosts": "prometheus[0]",
                "gather_facts": False,
                "vars_files": [f"{KOLLA}/roles/prometheus/defaults/main.yml"],
                "tasks": [{"template": template, "delegate_to": "localhost"}],
            }
        ]
        (tmp_path / "render.yml").write_text(json.dumps(plays))
        link = {"ipv4": {"address": "192.0.2.1"}}
        facts = json.dumps({"ansible_facts": {"eth0": link, "mgmt": link, "hostname": "server"}})
        command = [tmp_path / "kolla/kolla-ansible", "genconfig", "-p", tmp_path / "render.yml", "-e", facts]
        done = subprocess.run([*command, *arguments], input="", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return accepted_jobs(tmp_path / "out.yml")

    return render


@pytest.mark.parametrize("inventory", inventories("kolla"))
def test_kollas_is_accepted_with_the_openstack_exporter_on(kollas_jobs, inventory):
    jobs = kollas_jobs(ROOT / inventory, "-e", "enable_prometheus_openstack_exporter=true")
    assert jobs["node"] == jobs["libvirt_exporter"] in ("10s", "15s")
    assert jobs["openstack_exporter"] == "60s"


def test_kollas_is_accepted_with_the_users_own_interval_and_time_out(kollas_jobs, fake_tree):
    own = fake_tree(
        {
            "own/globals.yml": "prometheus_scrape_interval: 20s\nsite: '{{ kolla_internal_fqdn }}'",
            "own/globals.d/slow.yml": "prometheus_openstack_exporter_timeout: 1m30s",
            "own/globals.d/nothing.yml": "# prometheus_scrape_interval: 1s\n{}",
        }
    )
    jobs = kollas_jobs(MULTINODE, kolla_config_user_dir=f"{own}/own")
    assert (jobs["node"], jobs["openstack_exporter"]) == ("20s", "90s")


def test_kollas_is_accepted_with_a_time_out_that_is_set_for_all_hosts(kollas_jobs, tmp_path):
    shutil.copytree(MULTINODE, mine := tmp_path / "mine")
    (mine / "group_vars/all/more.yml").write_text(
        "prometheus_openstack_exporter_interval: 20s\nprometheus_openstack_exporter_timeout: 15s"
    )
    assert kollas_jobs(mine)["openstack_exporter"] == "20s"


def test_an_interval_in_the_users_folder_that_is_too_short_is_refused_first(configure, fake_tree, tmp_path):
    fake_tree({"own/globals.yml": "prometheus_scrape_interval: 5s"})
    done = configure(MULTINODE, kolla_config_user_dir=f"{tmp_path}/own")
    assert "prometheus_scrape_interval is 5s, but Kolla gives that scrape 10 s" in " ".join(
        done.stdout.split()
    )
    assert (done.returncode, (tmp_path / "kolla").exists()) == (2, False)


def test_the_defaults_that_the_kit_assumes_are_kollas():
    files = [*KOLLA.glob("group_vars/all/*.yml"), *KOLLA.glob("roles/prometheus*/defaults/main.yml")]
    kollas = {name: value for path in files for name, value in yaml.safe_load(path.read_text()).items()}
    plain = {name: None if "{{" in str(kollas[name]) else kollas[name] for name in CHECKED.keys() & kollas}
    assert plain == {name: CHECKED[name] for name in plain}
    template = (KOLLA / "roles/prometheus/templates/prometheus.yml.j2").read_text()
    timing = {line.split(":")[1].strip(" {}") for line in template.splitlines() if " scrape_" in line}
    assert timing - plain.keys() == {"10s"}


@pytest.mark.parametrize("inventory", inventories("quick"))
def test_the_quick_installers_is_accepted(play, inventory, tmp_path):
    role = ROOT / "roles/prometheus"
    hosts = "{{ dict(groups.computes | zip(groups.computes | map('extract', hostvars, 'ansible_host'))) }}"
    task = {
        "template": {"src": f"{role}/templates/prometheus.yml.j2", "dest": f"{tmp_path}/out.yml"},
        "vars": yaml.safe_load((role / "defaults/main.yml").read_text()) | {"prometheus_hosts": hosts},
    }
    done = play([], ROOT / inventory, [task])
    assert done.returncode == 0, done.stdout
    assert accepted_jobs(tmp_path / "out.yml") == dict.fromkeys(
        ("scheduler", "node", "cgroup", "libvirt_exporter"), "5s"
    )
