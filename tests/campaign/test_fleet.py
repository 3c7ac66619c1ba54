import json
import subprocess
import sys

import pytest

from weighbridge.campaign.fleet import TAG, Fleet
from weighbridge.errors import InputError

# Run apart, since importing Nova's API would load eventlet into every other test.
VALIDATE_AS_NOVA_DOES = """
import json, sys
from nova.api.openstack.compute.schemas import servers
from nova.api.validation import validators
for body in json.load(sys.stdin):
    validators._SchemaValidator(servers.create_v294).validate(body)
"""


def test_a_launch_leaves_the_choice_to_nova(apis, cloud):
    placement = Fleet(cloud).launch("one", "small")

    assert (placement.host, placement.address, placement.fault) == ("compute1", "127.0.0.1", None)
    sent = apis.requests[0]["server"]
    assert set(sent) == {"name", "flavorRef", "imageRef", "networks", "key_name", "config_drive", "tags"}
    assert (sent["config_drive"], sent["tags"]) == (True, [TAG])


def test_requests_with_and_without_a_host_are_valid_by_novas_schema(apis, cloud):
    Fleet(cloud).launch("<script>", "small")
    Fleet(cloud).launch("one", "small", host="compute2")
    assert apis.requests[1]["server"]["host"] == "compute2"
    subprocess.run(
        [sys.executable, "-c", VALIDATE_AS_NOVA_DOES], input=json.dumps(apis.requests), text=True, check=True
    )


def test_refusals_come_back_in_novas_words(apis, cloud):
    apis.refused.add("one")
    assert Fleet(cloud).launch("one", "small").fault == "No valid host was found."
    apis.over_quota = True
    assert "Quota exceeded" in Fleet(cloud).launch("two", "small").fault


def test_a_vm_that_never_leaves_build_is_a_fault(apis, cloud):
    add = apis.add

    def add_stuck(name, tags):
        apis.servers[id := add(name, tags)]["status"] = "BUILD"
        return id

    apis.add = add_stuck
    assert "in state BUILD" in Fleet(cloud).launch("one", "small", timeout_s=0).fault


def test_only_tagged_vms_are_deleted_on_every_page(apis, cloud):
    for number in range(7):
        apis.add(f"vm{number}", [TAG] if number % 3 else ["weighbridge-not"])
    assert Fleet(cloud).delete_all() == 4
    assert apis.names() == ["vm0", "vm3", "vm6"]


def test_what_the_cloud_lacks_is_named(cloud):
    with pytest.raises(InputError, match="no flavor 'huge'; it has small"):
        Fleet(cloud).flavors.find("huge")
    with pytest.raises(InputError, match="absent"):
        Fleet(cloud.model_copy(update={"image": "absent"})).check()


def test_computes_whose_cell_is_down_are_named(apis, cloud):
    apis.cell_is_up = False
    assert "compute2 is in a cell that is down" in Fleet(cloud).missing_computes()
