"""The collection as a stranger gets it: built, installed, and used with none of the kit's settings."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    home = tmp_path_factory.mktemp("stranger")
    variables = {key: value for key, value in os.environ.items() if not key.startswith("ANSIBLE_")}
    variables["ANSIBLE_COLLECTIONS_PATH"] = str(home / "collections")

    def run(program, *arguments):
        done = subprocess.run(
            [BIN / program, *arguments], cwd=home, env=variables, input=b"", capture_output=True
        )
        return done.returncode, (done.stdout + done.stderr).decode()

    def play(*tasks):
        (home / "play.yml").write_text(
            json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
        )
        return run("ansible-playbook", "-i", ROOT / "inventories/multinode", "play.yml")

    assert run("ansible-galaxy", "collection", "build", ROOT)[0] == 0
    assert (
        run("ansible-galaxy", "collection", "install", "--offline", "--no-deps", *home.glob("*.tar.gz"))[0]
        == 0
    )
    return play


def role(name, tasks_from="main", **variables):
    return {"import_role": {"name": f"weighbridge.lab.{name}", "tasks_from": tasks_from}, "vars": variables}


def test_kollas_configuration_is_generated(stranger, tmp_path):
    settings = {
        "kolla_config_dir": str(tmp_path),
        "kolla_config_virt_types": {"compute1": "kvm", "compute2": "kvm"},
    }
    code, said = stranger(role("toolchain"), role("kolla_config", **settings))
    assert code == 0, said
    assert "nova_loadaware.pth" in (tmp_path / "globals.yml").read_text()


def test_the_topology_role_gets_as_far_as_its_cloud(stranger):
    files = {"topology_subnet": "", "topology_image_file": "none", "topology_public_key_file": "none"}
    declared = {"topology_hosts": ["compute1"], "topology_aggregates": {"fast": {"hosts": ["compute1"]}}}
    task = role("topology", ansible_python_interpreter=sys.executable, **files, **declared)
    code, said = stranger(task | {"environment": {"OS_CLOUD": "absent"}})
    assert code != 0
    assert "The cloud cannot be read" in said, said


def test_no_role_calls_a_filter_by_the_name_that_only_a_checkout_has(load):
    files = (path.relative_to(ROOT) for path in ROOT.glob("plugins/filter/*.py"))
    names = "|".join(name for file in files for name in load(file).FilterModule().filters())
    texts = [path for path in ROOT.glob("roles/**/*") if path.suffix in (".yml", ".j2")]
    assert [path for path in texts if re.search(rf"(\| *|map\(')({names})\b", path.read_text())] == []


def test_the_wheel_and_the_collection_carry_every_file_that_a_role_reaches_for():
    pattern = r"(?:role_path(?: ~ '| }})/\.\./\.\.|toolchain_kit ~ ')/([\w./]+)"
    needed = {
        found for path in ROOT.glob("roles/**/*.yml") for found in re.findall(pattern, path.read_text())
    }
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    ignored = yaml.safe_load((ROOT / "galaxy.yml").read_text())["build_ignore"]
    assert "requirements.yml" in needed
    assert [each for each in needed if not any(map(Path(each).is_relative_to, wheel["force-include"]))] == []
    assert [each for each in needed if any(map(Path(each).is_relative_to, ignored))] == []


def test_kolla_deploy_finds_its_filter_in_a_checkout_and_in_the_collection(stranger, play, tmp_path):
    variables = {"kolla_deploy_dir": str(tmp_path), "kolla_deploy_inventories": []}
    task = role("kolla_deploy", "wrapper", **variables) | {"when": "kolla_deploy_inputs | length == 64"}
    assert stranger(task)[0] == 0
    (tmp_path / "kolla-ansible").unlink()
    task["import_role"]["name"] = "kolla_deploy"
    assert play([], tasks=[task]).returncode == 0
    assert (tmp_path / "kolla-ansible").exists()
