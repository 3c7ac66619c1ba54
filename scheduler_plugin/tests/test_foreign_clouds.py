"""A rendered policy, read after a cloud's own nova.conf, in Nova's real filters and weighers."""

import contextlib
import random

import nova.conf
import pytest
from nova import objects
from nova.scheduler import weights

from nova_loadaware import offline, own_settings, policies, render
from nova_loadaware.scheduling import runtime

CONF = nova.conf.CONF
URL = {"prometheus_url": "http://127.0.0.1:9"}
FILTERS = [
    *policies.KIT_CLOUD.enabled_filters,
    "AggregateMultiTenancyIsolation",
    "AggregateTypeAffinityFilter",
    "AggregateNumInstancesFilter",
    "IoOpsFilter",
    "MetricsFilter",
]
SPECS = [
    ("group_policy", "none"),
    ("hide_hypervisor_id", "true"),
    ("owner", "ops"),
    ("aggregate_instance_extra_specs:ssd", "true"),
    ("capabilities:vcpus_total", ">= 16"),
    ("hw:cpu_policy", "shared"),
]
METADATA = [
    ("ssd", "true"),
    ("owner", "ops"),
    ("filter_tenant_id", "one"),
    ("instance_type", "big"),
    ("max_instances_per_host", "2"),
]


class FewestVms(weights.BaseHostWeigher):
    """Stands for a weigher that an operator wrote."""

    def _weigh_object(self, host_state, weight_properties):
        return -host_state.num_instances


OWN_WEIGHERS = f"nova.scheduler.weights.ram.RAMWeigher,{__name__}.FewestVms"


@pytest.fixture
def started(cloud, tmp_path):
    """A scheduler that has read these texts as its files, in order."""

    @contextlib.contextmanager
    def start(*texts, **options):
        conf = read(tmp_path, *texts)
        with offline.overridden({section: conf[section] for section in ("filter_scheduler", "metrics")}):
            with runtime.using(shared := runtime.Runtime(cloud.monitor(**options), None, None)):
                built = offline.Scheduler(shared)
            yield built

    return start


def read(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.conf").write_text(text)
    return own_settings.read([str(folder / f"{number}.conf") for number in range(len(texts))])


@pytest.fixture
def rendered(tmp_path):
    def for_cloud(nova_conf, name, **options):
        return render.render(render.fitted(name, URL | options, read(tmp_path, nova_conf)), URL | options)

    return for_cloud


def some(rng, choices, most):
    return rng.sample(choices, rng.randint(0, most))


def draw_hosts(cloud, rng):
    aggregates = [objects.Aggregate(name=str(n), metadata=dict(some(rng, METADATA, 2))) for n in range(4)]
    hosts = [
        cloud.host(
            f"host{number}",
            rng.choice([1, 2, 4]),
            aggregates=some(rng, aggregates, 2),
            num_instances=rng.randint(0, 3),
            num_io_ops=rng.choice([0, 0, 0, 9]),
            metrics=[objects.MonitorMetric(name="cpu.percent", value=50)] * rng.randint(0, 1),
        )
        for number in range(8)
    ]
    for host in hosts:
        host.service["disabled"], host.service["disabled_reason"] = rng.random() < 0.1, ""
        cloud.measure(host.host, cpu=rng.choice([0.05, 0.5, 0.99]))
    return hosts


def draw_request(cloud, rng):
    spec = cloud.request(dict(some(rng, SPECS, 2)), project_id=rng.choice(["one", "two"]))
    spec.flavor.name = rng.choice(["big", "small"])
    return spec


@pytest.mark.parametrize("seed", range(12))
def test_no_policy_without_the_load_filter_changes_which_hosts_are_eligible(cloud, started, rendered, seed):
    rng = random.Random(seed)
    filters = rng.sample(FILTERS, rng.randint(1, 6))
    nova_conf = f"[filter_scheduler]\nenabled_filters = {','.join(filters)}\n"
    hosts, requests = draw_hosts(cloud, rng), [draw_request(cloud, rng) for _ in range(10)]

    def eligible(*texts):
        with started(nova_conf, *texts) as scheduler:
            return [[host.host for host in scheduler.filter(hosts, spec)] for spec in requests]

    before = eligible()
    assert any(before)
    for name in policies.NAMES:
        if name == "nova-metrics" and "MetricsFilter" in filters:
            with pytest.raises(ValueError, match="MetricsFilter"):
                rendered(nova_conf, name)
        else:
            assert eligible(rendered(nova_conf, name)) == before, name


@pytest.mark.parametrize("spec", SPECS[:3])
def test_a_flavor_with_an_unscoped_key_still_has_hosts(cloud, started, rendered, spec):
    hosts = [cloud.host("a"), cloud.host("b")]
    for name in ("nova-default", "headroom", "minmax+filter"):
        with started("", rendered("", name)) as scheduler:
            assert scheduler.filter(hosts, cloud.request(dict([spec]))) == hosts


PACKING = (
    f"[filter_scheduler]\nweight_classes = {OWN_WEIGHERS}\nram_weight_multiplier = -2\nhost_subset_size = 4\n"
)


@pytest.fixture
def order(cloud, started):
    hosts = draw_hosts(cloud, random.Random(0))

    def under(*texts, **options):
        with started(*texts, **options) as scheduler:
            spec = cloud.request()
            weighed = scheduler.weigh(scheduler.filter(hosts, spec), spec)
            return [(each.obj.host, each.weight) for each in weighed], CONF.filter_scheduler.host_subset_size

    return under


@pytest.mark.parametrize("name", [*policies.NAMES, "headroom+filter"])
def test_in_shadow_mode_the_order_is_the_clouds_own(order, rendered, name):
    assert order(PACKING, rendered(PACKING, name, shadow="true"), shadow=True) == order(PACKING)


def test_shadow_mode_in_the_clouds_own_file_counts_unless_it_is_overruled(rendered):
    nova_conf = f"{PACKING}[loadaware]\nshadow = true\n"
    assert "host_subset_size" not in rendered(nova_conf, "headroom")
    assert "host_subset_size = 1" in rendered(nova_conf, "headroom", shadow="false")


def test_nova_default_is_what_the_cloud_does_by_itself(order, rendered):
    assert order(PACKING, rendered(PACKING, "nova-default")) == order(PACKING) != order("")


def test_load_is_weighed_after_the_clouds_own_weighers_and_alone_picks_the_host(started, rendered):
    with started(PACKING, rendered(PACKING, "headroom")) as scheduler:
        names = [type(each).__name__ for each in scheduler.weighers]
        options = CONF.filter_scheduler
        assert names == ["RAMWeigher", "FewestVms", "HeadroomWeigher"]
        assert (options.ram_weight_multiplier, options.host_subset_size) == (-2, 1)


def test_a_plugin_that_was_installed_by_hand_is_no_part_of_the_baseline(started, rendered):
    nova_conf = (
        f"[filter_scheduler]\nweight_classes = {OWN_WEIGHERS},nova_loadaware.weighers.HeadroomWeigher\n"
    )
    with started(nova_conf, rendered(nova_conf, "nova-default")) as scheduler:
        assert [type(each).__name__ for each in scheduler.weighers] == ["RAMWeigher", "FewestVms"]


def test_nova_metrics_gets_its_weigher_on_a_cloud_that_lacks_it(started, rendered):
    with started(PACKING, rendered(PACKING, "nova-metrics")) as scheduler:
        assert type(scheduler.weighers[-1]).__name__ == "MetricsWeigher"
