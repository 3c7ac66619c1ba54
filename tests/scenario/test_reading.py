import math
import re

import pytest

from weighbridge.errors import InputError
from weighbridge.scenario import load


def test_defaults_are_filled_in(folder):
    scenario = load(folder())
    host = scenario.hosts.iloc[0]
    assert (host.cpu_cores, host.ram_allocation_ratio, host.reserved_ram_mb) == (8, 1, 0)
    assert (host.zone, host.aggregates) == ("nova", ())
    assert list(scenario.requests.lifetime_s) == [900, math.inf]
    assert list(scenario.requests.profile) == ["web", ""]
    assert scenario.requests.expect_cpu_cores.isna().all()
    assert list(scenario.demand.cpu_cores) == [0.5, 1.5, 3, 2.25]
    assert (scenario.about.sampling_interval_s, scenario.warnings) == (300, ())


@pytest.mark.parametrize(
    ("changes", "duration_s"),
    [
        ({}, 1500),
        ({"requests": ("y,300,,", "y,300,700,")}, 1000),
        ({"scenario": "sampling_interval_s: 60"}, 1260),
        ({"scenario": "duration_s: 400"}, 400),
    ],
)
def test_duration(folder, changes, duration_s):
    assert load(folder(**changes)).duration_s == duration_s


def test_requests_are_in_order_of_arrival_then_file_and_demand_follows(folder):
    scenario = load(
        folder(
            requests=lambda text: text.replace("x,0,", "x,300,") + "a,300,,1,1,1,\nz,0,,1,1,1,\n",
            demand=lambda text: text + "z,600,0.2,0,0,0\nz,0,0.1,0,0,0\na,300,0,0,0,0\n",
        )
    )
    assert list(scenario.requests.vm) == ["z", "x", "y", "a"]
    assert list(scenario.demand.vm.cat.codes) == [0, 0, 1, 1, 2, 2, 3]
    assert list(scenario.demand.cpu_cores[:2]) == [0.1, 0.2]


def test_aggregates_zones_and_extra_specs(folder):
    scenario = load(
        folder(
            hosts={"aggregates": ["ssd | db", ""], "zone": ["east", ""]},
            requests={"extra_specs": ["ssd=true|cores== 4", ""]},
            scenario="aggregates: {ssd: {ssd: true, rack: 007}}",
        )
    )
    assert list(scenario.hosts.zone) == ["east", "nova"]
    assert list(scenario.hosts.aggregates) == [("ssd", "db"), ()]
    assert list(scenario.requests.extra_specs) == [{"ssd": "true", "cores": "= 4"}, {}]
    assert scenario.about.aggregates == {"ssd": {"ssd": "true", "rack": "007"}}


@pytest.mark.parametrize("name", ["NA", "007", "=x", "nan", "1e3", "True", "#1", "größe"])
def test_names_stay_text(folder, name):
    scenario = load(
        folder(hosts=("\na,", f"\n{name},"), requests=("x,", f"{name},"), demand=("x,", f"{name},"))
    )
    assert scenario.hosts.host[0] == scenario.requests.vm[0] == scenario.demand.vm[0] == name


AS_SAVED = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "spaces": lambda text: text.replace(",", " , "),
    "title": lambda text: 'My "hosts, VMs\n\nsep=,\n' + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n  \n"),
    "comments": lambda text: text.replace("\n", "\n# checked, twice\n"),
    "a comment with a stray quote": lambda text: text.replace("\n", '\n# as of May,"or June\n'),
    "a commented copy of each row": lambda text: re.sub(r".+\n", r"# \g<0>\g<0>", text),
    "the same with no space": lambda text: re.sub(r".+\n", r"#\g<0>\g<0>", text),
    "the same, quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', re.sub(r".+\n", r"\g<0># \g<0>", text)),
    "the same in a sheet's second column": lambda text: re.sub(r".+\n", r",\g<0>,# \g<0>", text),
    "a header that is a comment": lambda text: f"# {text}",
    "headings": lambda text: re.sub(r".*", lambda m: m[0].upper().replace("_", " "), text, count=1),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "whole numbers with a point": lambda text: text.replace(",4096,", ",4096.0,"),
    "thousands": lambda text: text.replace("131072", '"131,072"').replace("1024.125", "1 024.125"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(folder, assert_same, form):
    change = AS_SAVED[form]
    assert_same(load(folder(hosts=change, requests=change, demand=change)), load(folder()))


def test_a_commented_request_takes_its_samples_with_it(folder):
    scenario = load(folder(requests=("x,0", "# x,0")))
    assert (list(scenario.demand.vm), scenario.warnings) == (["y", "y"], ())
    with pytest.raises(InputError, match="row 5: unknown VM 'z'"):
        load(folder(requests=("x,0", "# x,0"), demand=("y,1200", "z,1200")))


@pytest.mark.parametrize(
    ("first", "second", "hosts"),
    [("#1", "#2", ["#1", "#2"]), ("1", "#2", ["1"]), ("a", "'#b", ["a", "#b"]), ("a", "  #b", ["a"])],
)
def test_a_number_sign_is_told_from_a_comment(folder, first, second, hosts):
    path = folder(hosts=lambda text: text.replace("\na,", f"\n{first},").replace("\nb,", f"\n{second},"))
    assert list(load(path).hosts.host) == hosts


def test_yaml_is_read_as_typed(folder):
    text = "sampling_interval_s: 060\ntitle:\n"
    text += "aggregates:\n  a: &a {gen: 1.10, in: NO, off: }\n  b: {<<: *a, n: null}"
    about = load(folder(scenario=text)).about
    metadata = {"gen": "1.10", "in": "NO", "off": ""}
    assert (about.sampling_interval_s, about.aggregates) == (
        60,
        {"a": metadata, "b": metadata | {"n": "null"}},
    )


def test_file_names_in_another_case(folder):
    path = folder()
    (path / "hosts.csv").rename(path / "Hosts.CSV")
    assert list(load(path).hosts.host) == ["a", "b"]


def european_thousands(text):
    return text.replace(",", ";").replace("1.5", "2").replace("4000", "4.000")


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("hosts", ("ram_mb", "memory"), "row 1: missing column ram_mb; it has the unknown 'memory'"),
        ("hosts", {"VCPUs": ["1", "1"]}, "row 1: duplicate column vcpus"),
        ("hosts", ("b,16", "a,16"), "row 3: duplicate host 'a', first in row 2"),
        ("hosts", ("b,16", ",16"), "row 3: host is empty"),
        ("hosts", ("b,16", "b,-16"), "row 3: vcpus is -16, but must not be negative"),
        ("hosts", ("b,16", "b,0"), "row 3: vcpus is 0, but must be above 0"),
        ("hosts", ("b,16", "b,1.5"), "row 3: vcpus is 1.5, but must be a whole number"),
        ("hosts", ("b,16", "b,1e30"), "row 3: vcpus is 1e+30, which is too large"),
        ("hosts", ("65536", "64 GB"), "row 3: ram_mb is '64 GB', which is not a number"),
        ("hosts", (",1000", ",True"), "row 2: net_mbit_s is 'True', which is not a number"),
        ("hosts", ("1.5", "1,5"), "row 2: 8 cells, expected 7"),
        ("hosts", (",30,", ","), "row 3: 6 cells, expected 7"),
        ("hosts", european_thousands, "row 2: disk_gb is '4.000', which may be a fraction or thousands"),
        ("hosts", (",4,", ',"4,5",'), "row 3: cpu_allocation_ratio is '4,5', but '1.5' has another decimal"),
        ("hosts", lambda text: text + "Total,24,1,1,1,1,1\n", "row 4: 'Total' is the sum of the other rows"),
        ("hosts", {"reserved_ram_mb": ["0", "70000"]}, "row 3: reserved_ram_mb is above ram_mb"),
        ("hosts", lambda text: text + ",24,196608,4500,5.5,150,2000\n", "row 4: host is empty"),
        (
            "demand",
            "time_s,vm,cpu_cores,ram_mb,disk_mbyte_s,net_mbit_s\n#REF!,x,1,1,1,1",
            "row 2: time_s is '#REF!'",
        ),
        ("hosts", "", "row 1: no header"),
        ("requests", ("y,300", "x,300"), "row 3: duplicate VM 'x', first in row 2"),
        ("requests", ("y,300", "y,1700000000"), "row 3: arrival_s is 1700000000, which is over ten years"),
        ("requests", ("x,0,900", "x,0,0"), "row 2: lifetime_s is 0, but must be above 0"),
        ("requests", ("web", '"web'), "row 2: a quote is misplaced or never closed"),
        ("requests", ("web\ny,300", '"w\neb"\n\ny,-1'), "row 5: arrival_s is -1"),
        ("requests", {"zone": ["", "west"]}, "row 3: unknown zone 'west'; hosts are in nova"),
        ("requests", {"extra_specs": ["ssd", ""]}, "row 2: extra_specs: 'ssd' is not of the form"),
        ("demand", ("y,1200", "z,1200"), "row 5: unknown VM 'z'"),
        ("demand", lambda text: "Title\n" + text.replace("y,1200", "\n\nz,1"), "row 8: unknown VM 'z'"),
        ("demand", ("y,1200", "x,0"), "row 5: duplicate sample of 'x' at 0 s"),
        ("demand", ("2.25", "NaN"), "row 5: cpu_cores is 'NaN', which is not a number"),
        ("demand", ("2.25", "inf"), "row 5: cpu_cores is 'inf', which is not a number"),
        ("demand", ("2.25", ""), "row 5: cpu_cores is empty"),
    ],
)
def test_faults_name_file_row_and_cause(folder, file, change, message):
    path = folder(**{file: change})
    with pytest.raises(InputError, match=re.escape(f"{path / file}.csv, {message}")):
        load(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hosts": lambda text: text.encode("utf-16")}, "hosts.csv: not UTF-8"),
        ({"hosts": lambda text: text.replace("b,", "é,").encode("cp1252")}, "hosts.csv: not UTF-8"),
        ({"hosts": lambda text: text.splitlines()[0]}, "hosts.csv: no rows"),
        ({"scenario": "format: 2\nnovelty: 1"}, "scenario.yml: this is format '2'"),
        ({"scenario": "title: a\ntitel: b"}, "scenario.yml, line 2: titel: unknown key"),
        ({"scenario": "title: a\ntitle: b"}, "scenario.yml, line 2: 'title' is given twice"),
        ({"scenario": "sampling_interval_s: 0"}, "line 1: sampling_interval_s: Input should be greater"),
        ({"scenario": "aggregates: {a: {availability_zone: z}}"}, "give its hosts a zone instead"),
        ({"scenario": "sampling_interval_s: 0.5"}, "the plugin samples in whole seconds"),
        ({"scenario": "duration_s: 300"}, "requests.csv, row 3: arrival_s is not before"),
    ],
)
def test_other_faults(folder, changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(folder(**changes))


def test_wrong_paths(folder):
    path = folder(scenario="title: a")
    for file in ("hosts.csv", "scenario.yml"):
        with pytest.raises(InputError, match="name a scenario's folder"):
            load(path / file)
    with pytest.raises(InputError, match="the shipped scenarios are default, "):
        load(path / "absent")
    (path / "demand.csv").unlink()
    with pytest.raises(InputError, match=r"has no demand\.csv"):
        load(path)
