"""The tutorial's commands on a lab. The stage itself runs `run` and `down`, with a shorter campaign."""

import re
import shlex

from weighbridge.paths import PROJECT


def test_the_commands_between_run_and_down_work(weighbridge, cloud):
    page = (PROJECT / "docs/tutorial.md").read_text("utf-8")
    first, *between, last = re.findall(r"(?m)^    sudo \./weighbridge (.*)", page)
    assert (first, last) == ("run", "down")
    said = {}
    for line in between:
        command, dashes, inner = line.partition(" --")
        done = weighbridge(command, *shlex.split(dashes + inner))
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        said[command] = done.stdout
    assert "Measured load" in said["explain first"]
    assert cloud.connect().compute.find_server("first") is None
