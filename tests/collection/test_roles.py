import json
import re
from pathlib import Path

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
    assert play(["toolchain"]).returncode == 0
    manifest = json.dumps(
        {"collection_info": {"namespace": "openstack", "name": "cloud", "version": "2.1.0"}}
    )
    older = fake_tree({"ansible_collections/openstack/cloud/MANIFEST.json": manifest})
    done = play(["toolchain"], ANSIBLE_COLLECTIONS_PATH=str(older))
    assert done.returncode != 0
    assert re.search(r"loads\s+openstack.cloud\s+2.1.0\s+with\s+openstacksdk\s+4", done.stdout)


@pytest.mark.parametrize(("given", "goes_on"), [(False, False), (True, True)])
def test_with_nobody_to_ask_only_consent_given_beforehand_goes_on(play, given, goes_on):
    done = play([{"role": "consent", "consent_question": "This is felt.", "consent_given": given}])
    assert (done.returncode == 0) == goes_on
