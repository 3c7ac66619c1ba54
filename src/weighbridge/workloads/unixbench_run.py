"""Building and running UnixBench in guests, side by side."""

import base64
import re
import shlex
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from weighbridge.errors import about
from weighbridge.workloads import unixbench
from weighbridge.workloads.definition import Workload
from weighbridge.workloads.guest import Guest
from weighbridge.workloads.job import Job
from weighbridge.workloads.unixbench_source import Archive

FOLDER = "/opt/unixbench"  # in the guest, as the role has it
_BUILD_TIMEOUT_S = 1200
_POLL_S = 0.5
# Run prints a test's name, and then the number of each pass as it begins.
_BEGUN = re.compile(r"^(\d+) x (\S.*?)  1\b", re.MULTILINE)


def run(
    archive: Archive,
    workload: Workload,
    guests: Mapping[str, Guest],
    output: Callable[[str], Path],
    say: Callable[[str], None],
    variables: Mapping[str, str] | None = None,
) -> dict[str, list[unixbench.Score]]:
    """Each guest's scores, by its name. `output` gives, for a name, the beginning of its logs' paths.

    `variables` are set for the workload's script, and FOLDER among them moves the build.
    """
    given = {"FOLDER": FOLDER, **(variables or {})}
    assignments = "".join(f"{name}={shlex.quote(value)}\n" for name, value in given.items())
    label = archive.program.label

    say(f"{label}: building it in {', '.join(guests)}")
    build = Workload(
        format=1,
        description="UnixBench's build",
        folder=workload.folder,
        inside=assignments + _build_script(archive),
        timeout_s=_BUILD_TIMEOUT_S,
    )
    with _started(build, guests, lambda name: Path(f"{output(name)}-build")) as jobs:
        for name, job in jobs.items():
            with about(f"{name}: building {label}, which needs gcc, libc's headers and make"):
                job.output()

    if workload.inside:
        workload = workload.model_copy(update={"inside": assignments + workload.inside})
    with _started(workload, guests, output) as jobs:
        _follow(jobs, lambda text: say(f"{label} in {text}"))
        scores = {}
        for name, job in jobs.items():
            with about(name):
                scores[name] = unixbench.scores(job.output())
            for score in scores[name]:
                say(f"{label} in {name}: {score}")
    return scores


def _build_script(archive: Archive) -> str:
    return (
        'mkdir -p "$FOLDER"\ncd "$FOLDER"\nrm -rf UnixBench built\n'
        f"echo {base64.b64encode(archive.packed).decode()} | base64 -d | tar -xzf - --no-same-owner\n"
        "mkdir UnixBench/tmp UnixBench/results\nmake -C UnixBench"
    )


@contextmanager
def _started(
    workload: Workload, guests: Mapping[str, Guest], output: Callable[[str], Path]
) -> Iterator[dict[str, Job]]:
    with ExitStack() as stack:
        jobs = {name: stack.enter_context(Job(workload, guests[name], 1, output(name))) for name in guests}
        for step in (Job.set_up, Job.start):
            for name, job in jobs.items():
                with about(name):
                    step(job)
        yield jobs


def _follow(jobs: Mapping[str, Job], say: Callable[[str], None]) -> None:
    told = dict.fromkeys(jobs, 0)
    while True:
        is_due = any(job.is_due for job in jobs.values())
        for name, job in jobs.items():
            for copies, test in _BEGUN.findall(job.printed())[told[name] :]:
                told[name] += 1
                say(f"{name}: test {told[name]}, {test}" + ("" if copies == "1" else f", {copies} at once"))
        if not is_due:
            return
        time.sleep(_POLL_S)
