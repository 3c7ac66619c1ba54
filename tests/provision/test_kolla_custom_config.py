import pytest

from weighbridge.provision.server.kolla_config import merge


def tree(folder):
    found = (*folder.rglob("*"), *folder.glob("nova/*"))
    return {str(path.relative_to(folder)): path.read_text() for path in found if path.is_file()}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def added(tmp_path):
    write(tmp_path, {"rules": "ours"})
    return {"prometheus/ours.rules": str(tmp_path / "rules")}


def test_it_follows_the_users_folder_and_never_writes_there(tmp_path, added):
    own, folder = tmp_path / "own", tmp_path / "merged"
    write(own, files := {"nova/a.conf": "a", "global.conf": "g", "prometheus/theirs.rules": "t"})
    assert (merge(True, folder, added, own), folder.exists()) == ({"changed": True}, False)
    assert [merge(False, folder, added, own)["changed"] for _ in range(2)] == [True, False]
    assert (tree(own), tree(folder)) == (files, files | {"prometheus/ours.rules": "ours"})
    assert not (folder / "prometheus/theirs.rules").is_symlink()

    (own / "global.conf").unlink()
    (own / "prometheus/theirs.rules").unlink()
    write(own, files := {"nova/a.conf": "edited", "prometheus/ours.rules": "edited"})
    assert merge(False, folder, added, own)["changed"]
    assert tree(own) == tree(folder) == files


def test_without_one_it_keeps_what_was_put_there_by_hand(tmp_path, added):
    write(
        folder := tmp_path / "config",
        {"nova.conf": "n", "prometheus/x.rules": "x", "prometheus/ours.rules": "old"},
    )
    assert [merge(False, folder, added)["changed"] for _ in range(2)] == [True, False]
    assert tree(folder) == {"nova.conf": "n", "prometheus/x.rules": "x", "prometheus/ours.rules": "ours"}
