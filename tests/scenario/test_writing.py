import errno
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.scenario import About, build, load, write

awkward = st.text("ab07=+-@'\"#,;|\\\n é", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(name=awkward, other=awkward)
def test_any_text_survives(name, other):
    size = {"vcpus": 1, "ram_mb": 1, "disk_gb": 1}
    rates = {"disk_mbyte_s": 1, "net_mbit_s": 1}
    host = {"host": name, "cpu_allocation_ratio": 1, "zone": other, "aggregates": (other,), **size, **rates}
    request = {"vm": name, "arrival_s": 0, "lifetime_s": None, "extra_specs": {"k": other}, **size}
    sample = {"vm": name, "time_s": 0.5, "cpu_cores": 1, "ram_mb": 1, **rates}
    about = About(title=name, aggregates={other: {name: other}})
    with tempfile.TemporaryDirectory() as scratch:
        write(
            build("t", *(pd.DataFrame([row]) for row in (host, request, sample)), about), Path(scratch, "t")
        )
        again = load(Path(scratch, "t"))
    assert again.about == about
    assert list(again.hosts.loc[0, ["host", "zone", "aggregates"]]) == [name, other, (other,)]
    assert list(again.requests.loc[0, ["vm", "extra_specs"]]) == [name, {"k": other}]
    assert list(again.demand.loc[0, ["vm", "time_s"]]) == [name, 0.5]


def test_round_trip_into_an_empty_folder(folder, tmp_path, assert_same):
    scenario = load(folder(hosts=("\na,", "\n=1+1,")))
    (tmp_path / "out").mkdir()
    write(scenario, tmp_path / "out")
    assert_same(load(tmp_path / "out"), scenario)
    assert "\n'=1+1," in (tmp_path / "out/hosts.csv").read_text()
    assert (tmp_path / "out/scenario.yml").read_text() == "format: 1\n"


def test_never_overwrites(folder):
    path = folder(hosts=("\na,", "\nmine,"))
    for target in (path, path / "hosts.csv"):
        with pytest.raises(InputError, match="exists already"):
            write(load(folder()), target)
    assert load(path).hosts.host[0] == "mine"


def test_a_full_disk_leaves_nothing(folder, tmp_path, monkeypatch):
    def fail(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    scenario = load(folder())
    monkeypatch.setattr(pd.DataFrame, "to_csv", fail)
    with pytest.raises(WeighbridgeError, match="No space left") as raised:
        write(scenario, tmp_path / "parent/out")
    assert raised.value.exit_code == 1
    assert not list((tmp_path / "parent").iterdir())
