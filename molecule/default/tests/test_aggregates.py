import pytest

FAST_IO = {"compute1", "compute2"}


@pytest.mark.parametrize("policy", ["nova-default", "minmax"])
def test_an_ssd_flavor_is_refused_outside_fast_io(use_policy, place, policy):
    use_policy(policy)
    assert "No valid host" in place("ssd.large", host="compute3").fault


def test_an_ssd_flavor_stays_in_fast_io_when_another_host_is_emptier(use_policy, place):
    use_policy("nova-default")
    assert {place("ssd.large").host for _ in range(5)} == FAST_IO
    assert place("database").host == "compute3"
