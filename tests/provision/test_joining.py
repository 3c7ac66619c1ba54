from types import SimpleNamespace as Item

import pytest

from weighbridge.errors import WeighbridgeError
from weighbridge.provision.cloud import joining


@pytest.fixture
def wait(monkeypatch):
    """Against a fake cloud, in which each compute registers at the given look."""
    monkeypatch.setattr("time.sleep", lambda _: None)

    def run(arrivals, identities, timeout):
        looks = []

        def connect():
            looks.append(hosts := [host for host, look in arrivals.items() if look <= len(looks)])
            services = [Item(host=each, id=f"service-{each}", state="up", status="enabled") for each in hosts]
            return Item(
                compute=Item(
                    services=lambda binary, host=None: [s for s in services if host in (None, s.host)]
                ),
                placement=Item(resource_providers=lambda: [Item(name=h, id=f"node-{h}") for h in hosts]),
                network=Item(agents=lambda: [Item(host=each, is_alive=True) for each in hosts]),
            )

        monkeypatch.setattr("openstack.connect", connect)
        try:
            joining.wait(list(arrivals), identities, timeout)
        except WeighbridgeError as error:
            return str(error).split("\n- "), len(looks)
        return [], len(looks)

    return run


def test_a_late_compute_is_waited_for_and_an_absent_one_named(wait):  # case 15
    assert wait({"a": 0, "b": 0, "c": 3}, {}, 60) == ([], 4)
    (heading, *absent), _ = wait({"a": 0, "b": 0, "c": 3}, {}, 0)
    assert (heading, absent[0]) == ("After 0 s:", "c: nova-compute is not up")
    assert all(line.startswith("c: ") for line in absent)


def test_a_stale_record_is_named_at_once(wait):  # case 29
    (_, line), looks = wait({"a": 0, "b": 0}, {"a": "node-a", "b": "new"}, 60)
    assert looks == 1
    assert line.startswith("b: Nova has a stale record of it, the node node-b")
    assert "service delete service-b" in line
