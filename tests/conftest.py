import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def load():
    return lambda path: SimpleNamespace(**runpy.run_path(str(ROOT / path)))


@pytest.fixture
def fake_tree(tmp_path):
    """Makes plain files that stand in for a kernel's."""

    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return make


@pytest.fixture
def fake_programs(fake_tree, monkeypatch):
    """Puts shell scripts first on PATH, and returns their folder."""

    def make(scripts):
        folder = fake_tree({f"bin/{name}": f"#!/bin/sh\n{text}\n" for name, text in scripts.items()}) / "bin"
        for name in scripts:
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        return folder

    return make
