"""As a user installs the kit. The packages come from the index that pip and uv are set to."""

import json
import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from weighbridge import __version__
from weighbridge.paths import PROJECT

LOADS_THE_PLUGIN = """
import nova.conf, nova.scheduler.filters, nova.scheduler.weights
handlers = nova.scheduler.weights.HostWeightHandler(), nova.scheduler.filters.HostFilterHandler()
names = "nova_loadaware.weighers.HeadroomWeigher", "nova_loadaware.load_filter.LoadFilter"
print(*(handler.get_matching_classes([name])[0].__name__ for handler, name in zip(handlers, names)))
"""


def run(*command, cwd):
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=variables, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def wheel(source, folder):
    run(find_uv_bin(), "build", "--out-dir", folder / "dist", source, cwd=folder)  # by way of the sdist
    return next(folder.glob("dist/*.whl"))


def install(folder, *arguments):
    if not (folder / "venv").exists():
        run(find_uv_bin(), "venv", "--no-project", "--python", sys.executable, "venv", cwd=folder)
    run(find_uv_bin(), "pip", "install", "--python", "venv", *arguments, cwd=folder)
    return folder / "venv" / "bin"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_offline_commands_work_in_an_empty_folder(tmp_path, way):
    source = wheel(PROJECT, tmp_path) if way == "wheel" else f"git+{PROJECT.as_uri()}"
    weighbridge = install(tmp_path, source) / "weighbridge"
    (empty := tmp_path / "empty").mkdir()
    assert run(weighbridge, "--version", cwd=empty) == f"weighbridge {__version__}\n"
    run(weighbridge, "init", "mine", cwd=empty)
    assert "this inventory passes" in run(weighbridge, "check", "mine", cwd=empty)
    assert json.loads(run(weighbridge, "replay", "--out", "out", "--json", cwd=empty))["answer"]
    assert (empty / "out" / "report.html").is_file()


def test_the_plugins_wheel_adds_nothing_else_to_a_bare_nova(tmp_path):
    def installed():
        return set(
            run(find_uv_bin(), "pip", "list", "--python", "venv", "--format=freeze", cwd=tmp_path).split()
        )

    programs = install(tmp_path, "nova>=34,<35")
    bare = installed()
    install(tmp_path, wheel(PROJECT / "scheduler_plugin", tmp_path))
    assert installed() ^ bare == {f"nova-loadaware=={__version__}"}
    assert run(programs / "python", "-c", LOADS_THE_PLUGIN, cwd=tmp_path) == "HeadroomWeigher LoadFilter\n"
    sample = run(programs / "oslo-config-generator", "--namespace", "nova_loadaware", cwd=tmp_path)
    assert "#prometheus_url" in sample
