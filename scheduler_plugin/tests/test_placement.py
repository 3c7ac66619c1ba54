"""VMs that move. Each test runs on the fake Placement, and on a real one that Nova's own client writes to."""

import uuid

import pytest
from keystoneauth1 import adapter, session, token_endpoint
from nova import context
from nova.scheduler.client.report import SchedulerReportClient

from nova_loadaware.hints import Vm
from nova_loadaware.scheduling.placement import Placement

BUSY = {"loadaware:cpu_cores": "2"}
SMALL = Vm(2, 512)
NOTHING = {"a": 0, "b": 0, "c": 0}


class RealPlacement(Placement):
    """The plugin's reader, with the fake's ways of changing things."""

    def __init__(self, url):
        login = session.Session(token_endpoint.Token(url, "admin"))
        self._adapter = adapter.Adapter(login, service_type="placement", endpoint_override=url)
        self._nova, self._context = SchedulerReportClient(self._adapter), context.get_admin_context()

    def add(self, host, reserved=(0, 0)):
        self._nova.get_provider_tree_and_ensure_root(self._context, host.uuid, name=host.host)
        totals = {"VCPU": reserved[0], "MEMORY_MB": reserved[1], "PCPU": 0}
        inventory = {kind: {"total": 99_999, "reserved": kept} for kind, kept in totals.items()}
        self._nova.set_inventory_for_provider(self._context, host.uuid, inventory)

    def claim(self, host, consumer, vm=SMALL):
        resources = {"PCPU" if vm == vm.pinned() else "VCPU": vm.vcpus, "MEMORY_MB": vm.ram}
        wanted = {"allocations": {host.uuid: {"resources": resources}}}
        assert self._nova.claim_resources(self._context, consumer, wanted, "project", "user", "1.36")

    def hand_over(self, consumer, to):
        assert self._nova.move_allocations(self._context, consumer, to)

    def delete(self, consumer):
        assert self._nova.delete_allocation_for_instance(self._context, consumer, force=True)

    def release(self, host, consumer):
        self._nova.remove_provider_tree_from_instance_allocation(self._context, consumer, host.uuid)

    def empty(self):
        for provider in self.generations():
            for consumer in self.consumers(provider):
                self.delete(consumer)
            self._adapter.delete(f"/resource_providers/{provider}", raise_exc=True)


@pytest.fixture(params=["fake", "real"])
def placement(request, cloud, hosts):
    if request.param == "real":
        cloud.placement = RealPlacement(request.getfixturevalue("placement_url"))
        cloud.placement.empty()
    for host in hosts:
        cloud.placement.add(host, (1, 512) if host.host == "c" else (0, 0))
    return cloud.placement


def new_id():
    return str(uuid.uuid4())


class Story:
    """A hinted VM has run on host a for an hour."""

    def __init__(self, cloud, hosts, scheduler, monitor):
        self.cloud, self.hosts, self.scheduler, self.monitor = cloud, hosts, scheduler, monitor
        self.spec = cloud.request(BUSY, vcpus=2)
        self.vm = self.spec.instance_uuid
        self.after(0)
        self.weigh(hosts)
        cloud.placement.claim(hosts[0], self.vm)
        self.after(15)
        assert self.after(3600) == NOTHING

    def weigh(self, hosts):
        self.scheduler.weigh(hosts, self.spec.obj_clone())

    def after(self, seconds):
        """The CPU share that then counts as new on each host. Samples stand still over short times."""
        self.cloud.now += seconds
        if seconds > 60:
            for host in self.hosts:
                self.cloud.measure(host.host, age=60)
            self.monitor.refresh()
        self.scheduler.reconcile()
        return self.cloud.unseen(self.scheduler, self.hosts)


@pytest.fixture
def story(cloud, hosts, placement):
    with cloud.scheduler("headroom", monitor := cloud.monitor()) as scheduler:
        yield Story(cloud, hosts, scheduler, monitor)


def test_what_is_read_and_when_generations_rise(placement, hosts):
    (a, b, c), vm, migration, pinned = hosts, new_id(), new_id(), new_id()

    def changed_by(change):
        before = placement.generations()
        change()
        return "".join(host.host for host in hosts if placement.generations()[host.uuid] != before[host.uuid])

    assert changed_by(lambda: placement.claim(a, vm)) == "a"
    assert changed_by(lambda: placement.claim(b, vm)) == "ab"
    assert [placement.consumers(host.uuid) for host in hosts] == [{vm: SMALL}, {vm: SMALL}, {}]
    assert changed_by(lambda: placement.release(a, vm)) == "b"
    assert changed_by(lambda: placement.hand_over(vm, migration)) == "b"
    assert changed_by(lambda: placement.claim(c, pinned, SMALL.pinned())) == "c"
    held = [placement.consumers(host.uuid) for host in hosts]
    assert held == [{}, {migration: SMALL}, {pinned: SMALL.pinned()}]
    assert changed_by(lambda: placement.delete(migration)) == ""
    assert [placement.reserved(host.uuid) for host in hosts] == [(0, 0), (0, 0), (1, 512)]


here_or_elsewhere = pytest.mark.parametrize("picked", [True, False], ids=["picked here", "picked elsewhere"])


@here_or_elsewhere
def test_an_evacuee_counts_once_on_its_new_host_with_its_hints(story, placement, hosts, picked):
    if picked:
        story.weigh(hosts[1:])
    placement.claim(hosts[1], story.vm)
    for _ in range(3):
        assert story.after(15) == NOTHING | {"b": 0.25}
    assert story.after(600) == NOTHING
    placement.release(hosts[0], story.vm)  # the dead host returns
    assert story.after(15) == NOTHING


def test_a_vm_whose_evacuation_failed_no_longer_counts_on_the_target(story, placement, hosts):
    story.weigh(hosts[1:])
    placement.claim(hosts[1], story.vm)
    story.after(15)
    placement.release(hosts[1], story.vm)
    assert story.after(15)["b"] == 0
    assert story.after(600) == NOTHING


@here_or_elsewhere
@pytest.mark.parametrize("read_between", [True, False], ids=["read in between", "read afterwards"])
def test_a_migration_counts_on_the_target_only(story, placement, hosts, picked, read_between):
    placement.hand_over(story.vm, migration := new_id())
    if read_between:
        story.after(15)
    if picked:
        story.weigh(hosts[1:])
    placement.claim(hosts[1], story.vm)
    assert story.after(15) == NOTHING | {"b": 0.25}
    placement.delete(migration)
    assert story.after(15) == NOTHING | {"b": 0.25}


def test_a_migration_that_is_called_off_leaves_nothing_new(story, placement):
    placement.hand_over(story.vm, migration := new_id())
    story.after(15)
    placement.hand_over(migration, story.vm)
    assert story.after(15) == NOTHING


def test_a_migration_that_fails_on_the_target_leaves_nothing_new(story, placement, hosts):
    placement.hand_over(story.vm, migration := new_id())
    placement.claim(hosts[1], story.vm)
    story.after(15)
    placement.hand_over(migration, story.vm)
    assert story.after(15) == NOTHING


def test_an_evacuee_that_migrates_while_its_first_host_is_still_down(story, placement, hosts):
    placement.claim(hosts[1], story.vm)
    story.after(15)
    story.after(3600)
    placement.hand_over(story.vm, new_id())
    placement.claim(hosts[2], story.vm)
    assert story.after(15) == NOTHING | {"c": 0.25}


def test_a_resize_in_place_counts_at_its_new_size_only(story, placement, hosts):
    placement.hand_over(story.vm, new_id())
    placement.claim(hosts[0], story.vm, Vm(4, 512))
    assert story.after(15) == NOTHING | {"a": 0.1}


def test_a_new_vm_of_a_deleted_ones_size_is_no_migration(story, placement, hosts):
    placement.delete(story.vm)
    placement.claim(hosts[0], new_id())
    assert story.after(15) == NOTHING | {"a": 0.05}
