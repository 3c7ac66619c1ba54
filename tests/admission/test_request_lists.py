"""Lists and logs of requests, as people keep them."""

import bz2
import gzip
import lzma
import zipfile

import pytest

from weighbridge.admission import definition, requests
from weighbridge.errors import InputError

OFFER = {"name": "small", "speed": 1, "price_per_h": 0.1, "startup_s": 60}
LIST = "request,submit_s,deadline_s,length,budget\nx,0,900,100,0.5\ny,5,900,250,0.25\n"
LOG = "; Computer: made up\n" + "".join(f"{n} {n * 30} 0 {n * 100}{' -1' * 14}\n" for n in (1, 2, 3))


@pytest.fixture
def read(write):
    return lambda *file, **keys: requests.of(definition.load(write(*file, **{"offers": [OFFER]} | keys)), 1)


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
@pytest.mark.parametrize(("name", "text", "repetitions"), [("a.swf", LOG, 2), ("a.csv", LIST, 1)])
def test_a_packed_file_gives_the_same_requests(read, name, text, repetitions, ending, packer):
    packed = read(f"{name}.{ending}", packer.compress(text.encode()), repetitions=repetitions)
    assert packed == read(name, text)


def test_an_archive_is_read_by_the_name_of_the_file_in_it(read, tmp_path):
    for archive, name, text in ("log.zip", "a.swf", LOG), ("list.zip", "a.csv", LIST):
        with zipfile.ZipFile(tmp_path / archive, "w") as packed:
            packed.writestr(name, text)
        assert read(archive) == read(name, text)
    with pytest.raises(InputError, match="a CSV leaves nothing to chance"):
        read("list.zip", repetitions=2)


@pytest.mark.parametrize(
    ("name", "clean", "row"),
    [
        ("a.csv", LIST, "# z,9,900,70,3\n"),
        ("a.csv", LIST, "#z,9,900,70,3\n"),
        ("a.swf", LOG, f"#4 9 0 9{' -1' * 14}"),
    ],
)
def test_a_row_that_is_commented_out_is_skipped(read, name, clean, row):
    assert read(name, clean + row) == read(name, clean)


@pytest.mark.parametrize("row", [",5,1800,350,0.75", ",0,900,350,0", "Total,5,1800,350,0.75"])
def test_a_row_of_sums_is_refused(read, row):
    with pytest.raises(InputError, match=r"row 4: .* looks like a row of sums"):
        read("a.csv", LIST + row)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LIST + "Summe,5,1800,350,0.75", "row 4: its length and budget are the sums"),
        ("submit_s,deadline_s,length,budget\n0,900,10,1\n5,900,20,4\n5,1800,30,5", "row 4: its length and"),
        (LIST + ",2.5,900,175,0.375", "row 4: a row with no name"),
        (LIST + "z,1800000000,900,70,3", "request z: submit_s is 1,800,000,000, and its unit is seconds"),
        (LIST.replace("900", "15"), "no request can end by its deadline"),
        (LIST.replace("request,", "reqest,"), "did you mean request?"),
    ],
)
def test_what_may_be_a_mistake_is_named(read, text, words):
    [note] = read("a.csv", text)[1]
    assert words in note


def test_an_offer_in_another_unit_is_named(read):
    assert read()[1] == []
    assert read(offers=[OFFER | {"startup_s": 90000}])[1] == [
        "offer small: startup_s is 90,000, and its unit is seconds"
    ]
