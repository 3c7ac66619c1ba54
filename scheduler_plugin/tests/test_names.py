import pytest

from nova_loadaware.telemetry.names import Directory

A, B = "192.0.2.11:9100", "192.0.2.12:9100"


@pytest.mark.parametrize(
    ("targets", "host", "expected"),
    [
        ({"cmp1": None}, ("cmp1", "cmp1.lab.example"), ["cmp1"]),
        ({"CMP1.lab.example.:9100": None}, ("cmp1",), ["CMP1.lab.example.:9100"]),
        ({"cmp1:9100": None}, ("cmp1.lab.example",), ["cmp1:9100"]),
        ({A: "cmp1"}, ("cmp1", "cmp1.lab.example"), [A]),
        ({A: None, B: None}, ("cmp1", "cmp1.lab.example", "192.0.2.11"), [A]),
        ({"[2001:db8::1]:9100": None}, ("cmp1", "cmp1", "2001:db8::1"), ["[2001:db8::1]:9100"]),
        ({A: "cmp1.lab.example", B: "cmp1.other.example"}, ("cmp1", "cmp1.lab.example"), [A]),
        ({A: "cmp1.lab.example", B: "cmp1.other.example"}, ("cmp1",), [A, B]),
        ({A: "cmp1", B: "cmp1"}, ("cmp1", "cmp1", "192.0.2.12"), [B]),
        ({"cmp1": "same", "cmp2": "same"}, ("cmp2", "cmp2"), ["cmp2"]),
        ({"cmp1.other.example": None}, ("cmp1", "cmp1.lab.example"), []),
        ({"cmp10": None}, ("cmp1",), []),
        ({A: None}, ("192.0.2.12",), []),
        ({A: None}, ("192",), []),
    ],
)
def test_matching(targets, host, expected):
    assert list(Directory(targets).find(*host).targets) == expected


def test_a_host_that_fits_two_targets_is_unmeasured_and_named(cloud):
    cloud.measure(A, nodename="cmp1.lab.example")
    cloud.measure(B, nodename="cmp1.other.example")
    cloud.measure("cmp2", cpu=0.8)
    assert cloud.rank("minmax", [cloud.host("cmp1", size=2), cloud.host("cmp2")]) == ["cmp2", "cmp1"]
    [warning] = cloud.logged("WARNING")
    assert f"ambiguous match for cmp1 ({A} or {B})" in warning


def test_two_hosts_never_share_one_reading(cloud):
    cloud.measure("cmp1")
    hosts = [cloud.host("cmp1.lab.example"), cloud.host("cmp1.other.example")]
    assert cloud.weigh("minmax", hosts) == cloud.weigh("nova-default", hosts)
    [warning] = cloud.logged("WARNING")
    assert "ambiguous match for cmp1.lab.example (cmp1), cmp1.other.example (cmp1)" in warning


def test_the_surer_of_two_hosts_keeps_the_reading(cloud):
    cloud.measure(A, nodename="cmp1")
    hosts = [cloud.host("cmp1.other.example", size=2), cloud.host("cmp1.lab.example", host_ip="192.0.2.11")]
    assert cloud.rank("minmax", hosts) == ["cmp1.lab.example", "cmp1.other.example"]
