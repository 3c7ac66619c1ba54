"""The collection as a stranger gets it: built, installed, and used with none of the kit's settings."""

import importlib
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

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
    return SimpleNamespace(run=run, play=play)


def role(name, tasks_from="main", **variables):
    return {"import_role": {"name": f"weighbridge.lab.{name}", "tasks_from": tasks_from}, "vars": variables}


def test_kollas_configuration_is_generated(stranger, tmp_path):
    settings = {
        "kolla_config_dir": str(tmp_path),
        "kolla_config_virt_types": {"compute1": "kvm", "compute2": "kvm"},
    }
    code, said = stranger.play(role("kolla_config", **settings))
    assert code == 0, said
    assert "nova_loadaware.pth" in (tmp_path / "globals.yml").read_text()


def test_the_topology_role_gets_as_far_as_its_cloud(stranger):
    files = {"topology_subnet": "", "topology_image_file": "none", "topology_public_key_file": "none"}
    declared = {"topology_hosts": ["compute1"], "topology_aggregates": {"fast": {"hosts": ["compute1"]}}}
    task = role("topology", ansible_python_interpreter=sys.executable, **files, **declared)
    code, said = stranger.play(task | {"environment": {"OS_CLOUD": "absent"}})
    assert code != 0
    assert "The cloud cannot be read" in said, said


def test_the_playbooks_run_by_their_full_names(stranger):
    code, said = stranger.run("ansible-playbook", "-i", ROOT / "inventories/regions", "weighbridge.lab.kind")
    assert (code, "cell-controller" in said) == (0, True), said


def test_ansible_doc_shows_every_plugin_and_each_modules_options_are_its_functions(stranger, monkeypatch):
    def documented(kind, folder):
        names = [f"weighbridge.lab.{path.stem}" for path in ROOT.glob(f"plugins/{folder}/*.py")]
        found = json.loads(stranger.run("ansible-doc", "--json", "--type", kind, *names)[1])
        assert sorted(found) == sorted(names)
        return {name.rpartition(".")[2]: each["doc"] for name, each in found.items()}

    def rules(options):
        return {
            name: (
                each["type"],
                each.get("elements"),
                bool(each.get("required")),
                set(each.get("choices", ())),
            )
            for name, each in options.items()
        }

    assert all(
        each["description"] for kind in ("filter", "lookup") for each in documented(kind, kind).values()
    )
    monkeypatch.syspath_prepend(ROOT)
    shim = importlib.import_module("plugins.module_utils.shim")
    for name, doc in documented("module", "modules").items():
        monkeypatch.setattr(shim, "run", run := Mock())
        runpy.run_module(f"plugins.modules.{name}", run_name="__main__")
        assert rules(doc["options"]) == rules(shim.argument_spec(run.call_args.args[0])), name
