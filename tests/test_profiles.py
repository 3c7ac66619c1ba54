from types import SimpleNamespace

import pandas as pd

from weighbridge import profiles

HINTS = ["cpu_cores", "net_mbit_s"]


def flavor(name, vcpus=2, **extra_specs):
    return SimpleNamespace(name=name, id=f"id-{name}", vcpus=vcpus, ram=512, extra_specs=extra_specs)


def derive(flavors, **cpu_by_vm):
    vms = pd.DataFrame({"vm": vm, "profile": vm[:-1], "vcpus": 2, "ram_mb": 512} for vm in cpu_by_vm)
    load = {vm: pd.DataFrame({"cpu_cores": cpu, "net_mbit_s": 0.0}) for vm, cpu in cpu_by_vm.items() if cpu}
    return profiles.derive(flavors, vms, load, HINTS, 300)


def test_a_hint_is_the_mean_of_each_vms_busy_level_and_ignores_a_spike():
    db = flavor("db", **{"loadaware:cpu_cores": "9", "hw:cpu_policy": "shared"})
    [profile] = derive([db], db1=[0.1] * 80 + [1.5] * 20, db2=[0.5] * 1999 + [2.0])
    assert profile == profiles.Profile(
        "db", "id-db", 2, 175, {"cpu_cores": 1, "net_mbit_s": 0}, {"cpu_cores": "9"}
    )


def test_vms_with_too_little_load_or_of_a_replaced_flavor_teach_nothing():
    flavors = [flavor("young"), flavor("silent"), flavor("resized", vcpus=8), flavor("unused")]
    assert derive(flavors, young1=[2.0] * 11, silent1=[], resized1=[1.0] * 50, gone1=[1.0] * 50) == []


def test_apply_sends_only_the_hints():
    sent = {}
    connection = SimpleNamespace(compute=SimpleNamespace(create_flavor_extra_specs=sent.__setitem__))
    profiles.apply(connection, derive([flavor("db")], db1=[0.123456] * 20))
    assert sent == {"id-db": {"loadaware:cpu_cores": "0.123", "loadaware:net_mbit_s": "0"}}
