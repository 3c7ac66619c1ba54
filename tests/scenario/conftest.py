import itertools

import pytest

FILES = {
    "hosts.csv": """\
host,vcpus,ram_mb,disk_gb,cpu_allocation_ratio,disk_mbyte_s,net_mbit_s
a,8,131072,4000,1.5,120,1000
b,16,65536,500,4,30,1000
""",
    "requests.csv": """\
vm,arrival_s,lifetime_s,vcpus,ram_mb,disk_gb,profile
x,0,900,2,4096,20,web
y,300,,4,8192,0,
""",
    "demand.csv": """\
vm,time_s,cpu_cores,ram_mb,disk_mbyte_s,net_mbit_s
x,0,0.5,1024.125,1,10
x,300,1.5,2048,2,20
y,300,3,4096,0,0
y,1200,2.25,4096,0,0
""",
}


@pytest.fixture
def folder(tmp_path):
    """Makes a small scenario. Each keyword gives a file's content, (old, new), more columns or a function."""
    numbers = itertools.count()

    def make(**changes):
        path = tmp_path / f"small-{next(numbers)}"
        path.mkdir()
        files = dict(FILES)
        for stem, change in changes.items():
            name = "scenario.yml" if stem == "scenario" else f"{stem}.csv"
            if isinstance(change, tuple):
                assert change[0] in files[name]
                files[name] = files[name].replace(*change)
            elif isinstance(change, dict):
                columns = ([heading, *cells] for heading, cells in change.items())
                rows = zip(files[name].splitlines(), *columns, strict=True)
                files[name] = "".join(",".join(map(str, row)) + "\n" for row in rows)
            else:
                files[name] = change(files[name]) if callable(change) else change
        for name, content in files.items():
            (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return make


@pytest.fixture
def assert_same():
    from pandas.testing import assert_frame_equal

    def check(one, other):
        for table in ("hosts", "requests", "demand"):
            assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)
        assert (one.about, one.duration_s) == (other.about, other.duration_s)

    return check
