"""The rebalancers' lease, in a real Placement."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from keystoneauth1 import adapter, session, token_endpoint

from nova_loadaware.rebalancing import lease
from nova_loadaware.rebalancing.lease import Lease
from nova_loadaware.rebalancing.view import CloudError, TakenError
from nova_loadaware.scheduling.placement import LEASE, Placement


def connect(url):
    return adapter.Adapter(session.Session(token_endpoint.Token(url, "admin")), endpoint_override=url)


@pytest.fixture
def placement(placement_url):
    yield (connected := connect(placement_url))
    connected.delete(f"/resource_providers/{LEASE}", raise_exc=False)


def test_it_excludes_others_is_no_host_and_leaves_nothing(placement):
    (reader := Placement())._adapter = placement
    with Lease(placement).held() as held:
        with pytest.raises(TakenError), Lease(placement).held():
            pass
        held.renew()
        assert reader.generations() == {}
    assert placement.get("/resource_providers").json()["resource_providers"] == []


def test_of_many_that_ask_at_once_one_gets_it(placement, placement_url):
    def ask(_):
        with contextlib.suppress(TakenError):
            return kept.enter_context(Lease(connect(placement_url)).held())

    with contextlib.ExitStack() as kept, ThreadPoolExecutor(8) as pool:
        assert len(list(filter(None, pool.map(ask, range(8))))) == 1


def test_one_that_ran_out_passes_on_and_its_holder_can_neither_act_nor_delete_it(placement, monkeypatch):
    with contextlib.ExitStack() as stalled:
        monkeypatch.setattr(lease, "LEASE_S", 0)
        first = stalled.enter_context(Lease(placement).held())
        monkeypatch.undo()
        with Lease(placement).held() as second:
            with pytest.raises(TakenError):
                first.renew()
            stalled.close()
            second.renew()


def test_without_placement_nobody_has_it(fake_prometheus):
    with pytest.raises(CloudError, match="HTTP 501"), Lease(connect(fake_prometheus.url)).held():
        pass
