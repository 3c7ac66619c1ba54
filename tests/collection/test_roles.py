import json
import re
from pathlib import Path

import ansible_collections
import pytest
import yaml

ROOT = Path(__file__).parents[2]
ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())


@pytest.mark.parametrize("role", ROLES)
def test_every_default_is_in_the_argument_specs(role):
    specs = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    defaults = ROOT / "roles" / role / "defaults/main.yml"
    stated = {name for entry in specs.values() for name in entry.get("options", ())}
    assert "main" in specs
    assert set(yaml.safe_load(defaults.read_text()) if defaults.exists() else ()) <= stated


def test_an_older_collection_that_hides_the_pinned_one_is_refused(play, fake_tree):  # case 31
    tasks = [{"import_tasks": str(ROOT / "playbooks/tasks/toolchain.yml")}]
    assert play([], tasks=tasks).returncode == 0
    manifest = json.dumps(
        {"collection_info": {"namespace": "openstack", "name": "cloud", "version": "2.1.0"}}
    )
    older = fake_tree({"ansible_collections/openstack/cloud/MANIFEST.json": manifest})
    done = play([], tasks=tasks, ANSIBLE_COLLECTIONS_PATH=str(older))
    assert done.returncode != 0
    assert re.search(r"loads\s+openstack.cloud\s+2.1.0\s+with\s+openstacksdk\s+4", done.stdout)


@pytest.mark.parametrize(("given", "goes_on"), [(False, False), (True, True)])
def test_with_nobody_to_ask_only_consent_given_beforehand_goes_on(play, given, goes_on):
    done = play([{"role": "consent", "consent_question": "This is felt.", "consent_given": given}])
    assert (done.returncode == 0) == goes_on


def test_the_pinned_collections_are_those_that_ansible_loads():
    pinned = {
        each["name"]: each["version"]
        for each in yaml.safe_load((ROOT / "requirements.yml").read_text())["collections"]
        if "type" not in each  # Kolla's, from git, is installed only for bootstrap-servers
    }
    assert yaml.safe_load((ROOT / "galaxy.yml").read_text())["dependencies"] == pinned
    for name, version in pinned.items():
        manifest = Path(ansible_collections.__path__[0], *name.split("."), "MANIFEST.json")
        assert json.loads(manifest.read_text())["collection_info"]["version"] == version


@pytest.mark.parametrize(
    ("mapped", "message"), [("cell2", ""), ("cell1", "Nova has b in cell1"), (None, "b in no cell")]
)
def test_hosts_are_discovered_once_and_each_ones_cell_is_checked(play, tmp_path, mapped, message):  # case 15
    row = "echo '| {} | 3f1c9a52-0000-4000-8000-000000000001 | {} |'".format
    (fake := tmp_path / "nova-manage").write_text(
        f'echo $2 >>"$0.calls"; {row("cell1", "a")}\n'
        f'if grep -q discover "$0.calls"; then {row(mapped, "b") if mapped else ":"}; fi'
    )
    variables = {"lab_cloud_manage": f"sh {fake}", "lab_cloud_declared_cells": {"a": "cell1", "b": "cell2"}}
    done = play(
        [], tasks=[{"import_role": {"name": "lab_cloud", "tasks_from": "discover"}, "vars": variables}]
    )
    assert (done.returncode != 0, message in done.stdout) == (bool(message), True), done.stdout
    assert fake.with_suffix(".calls").read_text().split() == ["list_hosts", "discover_hosts", "list_hosts"]


@pytest.mark.parametrize("role", ROLES)
def test_a_role_reads_no_variable_of_another(role):
    files = (
        path
        for path in (ROOT / "roles" / role).rglob("*")
        if path.suffix in (".yml", ".j2") and "files" not in path.parts
    )
    expressions = " ".join(
        re.findall(r"(?s)\{[{%].*?[}%]\}|when: [^\n]*", " ".join(map(Path.read_text, files)))
    )
    others = "|".join(name for name in ROLES if name != role)
    assert re.findall(rf"(?<![.\w/'])(?:{others})_\w+|(?<![.\w])testbed\b", expressions) == []


@pytest.mark.parametrize("role", ROLES)
def test_a_role_has_an_example_that_gives_what_it_requires_and_a_lab_test(role):
    readme = (ROOT / "roles" / role / "README.md").read_text()
    [play] = yaml.safe_load(readme.split("```yaml")[1].split("```")[0])
    [used] = (each for each in play["roles"] if each["role"] == f"weighbridge.lab.{role}")
    specs = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    options = specs["main"]["options"]
    assert (
        {name for name in options if options[name].get("required")}
        <= used.keys() - {"role"}
        <= options.keys()
    )
    assert any(f'role(name="{role}")' in path.read_text() for path in ROOT.glob("molecule/*/tests/*.py"))
