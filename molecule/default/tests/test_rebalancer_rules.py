"""What the rebalancer reads of a real Nova, and what it takes Nova to allow. No VM moves here."""

import json

import pytest

pytestmark = pytest.mark.role(name="scheduler")

ASK = """
import json
from nova import config
from nova_loadaware import own_settings
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.rebalancing.nova_cloud import NovaCloud

config.parse_args(["test"], default_config_files=own_settings.with_policy([]))
cloud = NovaCloud(Monitor(None, Settings()))
view = cloud.view(0)
hosts = {each.host: each for each in view.hosts}
allowed = {
    vm.uuid: [name for name in sorted(hosts) if cloud.first_allowed(vm, hosts[vm.host], [hosts[name]])]
    for vm in view.vms
}
print(json.dumps([allowed, {name: [host.excused, host.realm[1]] for name, host in hosts.items()}]))
"""


def test_groups_aggregates_zones_locks_opt_outs_and_disabled_hosts_bind_it(cloud, fleet, blank_image, on):
    nova, blanks = cloud.connect().compute, type(fleet)(cloud.model_copy(update={"image": blank_image}))
    groups = {
        each: nova.create_server_group(name=each, policy=each) for each in ("anti-affinity", "soft-affinity")
    }
    apart, near = ({"scheduler_hints": {"group": each.id}} for each in groups.values())
    vms = {
        "free": blanks.ask("free", "small", host="compute1"),
        "ssd": blanks.ask("ssd", "ssd.large", host="compute1"),
        "apart": blanks.ask("apart", "small", host="compute1", **apart),
        "its peer": blanks.ask("its peer", "small", host="compute2", **apart),
        "near": blanks.ask("near", "small", host="compute2", **near),
        "locked": blanks.ask("locked", "small", host="compute3"),
        "opted out": blanks.ask("opted out", "small", host="compute3", metadata={"loadaware:stay": "true"}),
    }
    blanks.wait(vms.values())

    def ask():
        said = on("controller").check_output("cd /; runuser -u nova -- /opt/openstack/bin/python -c %s", ASK)
        allowed, hosts = json.loads(said)
        return {name: allowed[vm.id] for name, vm in vms.items()}, hosts

    [service] = nova.services(host="compute3", binary="nova-compute")
    try:
        nova.lock_server(vms["locked"].id)
        assert ask()[0] == {
            "free": ["compute2", "compute3"],
            "ssd": ["compute2"],
            "apart": ["compute3"],
            "its peer": ["compute3"],
            **{name: [] for name in ("near", "locked", "opted out")},
        }
        nova.disable_service(service)
        allowed, hosts = ask()
        assert allowed["free"] == ["compute2"]
        assert hosts == {
            "compute1": ["", "nova"],
            "compute2": ["", "nova"],
            "compute3": ["its service is disabled", "nova"],
        }
    finally:
        nova.enable_service(service)
        blanks.delete_all()
        for group in groups.values():
            nova.delete_server_group(group)


def test_a_quiet_cloud_is_measured_whole_and_gets_no_move(weighbridge, place, wait_until_idle):
    wait_until_idle()
    place()
    done = weighbridge("rebalance", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    turn = json.loads(done.stdout)
    assert (turn["problem"], turn["left_out"], turn["moves"], turn["apply"]) == (None, {}, [], False)
