"""Runs Ansible as a subprocess: a line of progress on the terminal, everything in a log."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.inputs import inventory_files, survey_yaml
from weighbridge.model.testbed import Testbed
from weighbridge.paths import PROJECT
from weighbridge.processes import tethered
from weighbridge.testbed.toolchain import ansible_environment

Progress = Callable[[str, str], None]  # the play, and the task in it

_HEADING = re.compile(r"(PLAY|TASK) \[(?:[\w.]+ : )?(.*)\] \*+")
_FAILURE = re.compile(r"(?:fatal|failed): \[|\[ERROR\]")
_FAILURE_LINES = 60
_RESOLVING = "Inventory"  # the play that begins every playbook, and is over in a moment
# The form that follow() reads, whatever the user's environment or Molecule asks for.
_PLAIN_OUTPUT = {
    "ANSIBLE_STDOUT_CALLBACK": "default",
    "ANSIBLE_FORCE_COLOR": "0",
    "ANSIBLE_NOCOLOR": "1",
    "ANSIBLE_NOCOWS": "1",
    "LC_ALL": "C.UTF-8",  # Ansible refuses any other encoding
    "PYTHONUNBUFFERED": "1",
}
# Ansible starts only if it can write its scratch files, and a lab that has filled the disk must be removable.
_WITHOUT_DISK = {"TMPDIR": "/dev/shm", "ANSIBLE_LOCAL_TEMP": "/dev/shm"}


def _refuse_past_limits(inventory: Path) -> None:
    if not inventory.exists():
        raise InputError(f"the inventory {inventory} does not exist")
    for file in inventory_files(inventory):
        survey_yaml(file)


def _run(command: Sequence[str | Path], **variables: str) -> subprocess.CompletedProcess[str]:
    strict = {"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true", "ANSIBLE_INVENTORY_UNPARSED_FAILED": "true"}
    environment = ansible_environment() | _PLAIN_OUTPUT | _WITHOUT_DISK | strict | variables
    return subprocess.run(
        tethered(command), env=environment, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )


def describe(inventory: Path) -> Testbed:
    """As the playbooks see it, since only Ansible can evaluate an inventory. No host is contacted."""
    from pydantic import TypeAdapter  # slow to import, and `--help` does not need it

    _refuse_past_limits(inventory)
    question = json.dumps({"msg": "{{ lookup('weighbridge.lab.testbed', as_json=true) }}"})
    where = ("--inventory", inventory.resolve(), "--playbook-dir", PROJECT / "playbooks")
    done = _run(
        ["ansible", "localhost", *where, "--module-name=debug", "--args", question],
        ANSIBLE_CALLBACK_RESULT_FORMAT="json",
        ANSIBLE_LOG_PATH=os.devnull,  # the answer may hold passwords
    )
    if done.returncode:
        raise InputError(
            f"{inventory} cannot be read as an inventory:\n{(done.stderr + done.stdout).strip()}"
        )
    return TypeAdapter(Testbed).validate_json(json.loads(done.stdout.partition("=>")[2])["msg"])


def follow(lines: Iterable[str], progress: Progress) -> str:
    """Report each play and task, and return what Ansible said of the last failure."""
    play = task = ""
    failure: list[str] = []
    failing = False
    for line in lines:
        if heading := _HEADING.match(line):
            if heading[1] == "PLAY":
                play, task = heading[2], ""
            elif play != _RESOLVING:
                if not task:  # only now, since a play for another kind of cloud has no task
                    progress(play, "")
                progress(play, task := heading[2])
        if _FAILURE.match(line) and not failing:
            failure, failing = [f"{task or play or 'Ansible'}:"], True
        elif heading or line.startswith(("PLAY RECAP", "NO MORE HOSTS")):
            failing = False
        if failing:
            failure.append(line.rstrip())
    return "\n".join(failure[:_FAILURE_LINES]).strip()


def _as_text(value: object) -> object:
    """Ansible would otherwise evaluate {{ }} in a value."""
    if isinstance(value, Mapping):
        return {key: _as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_text(each) for each in value]
    return {"__ansible_unsafe": value} if isinstance(value, str) else value


def run_on_terminal(name: str, inventory: Path, variables: Mapping[str, object], *flags: str) -> bool:
    """Ansible itself prints what it changes, and asks what it must. False if it failed."""
    changes_only = {"ANSIBLE_DISPLAY_OK_HOSTS": "0", "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "0"}
    command = tethered([*_command(name, inventory, variables), *flags])
    environment = ansible_environment() | changes_only
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode == 0


def ask(name: str, inventory: Path, **variables: object) -> Any:
    """The JSON that a playbook which changes nothing writes to its `answer_file`."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        done = _run(_command(name, inventory, variables | {"answer_file": str(answer)}))
        if done.returncode:
            said = follow(done.stdout.splitlines(), lambda play, task: None)
            raise WeighbridgeError(f"{inventory}: {said or done.stderr.strip()}")
        return json.loads(answer.read_bytes())


def _command(name: str, inventory: Path, variables: Mapping[str, object]) -> list[str | Path]:
    playbook = PROJECT / "playbooks" / f"{name}.yml"
    return ["ansible-playbook", "-i", inventory, "-e", json.dumps(_as_text(variables)), playbook]


def run_playbook(
    name: str, inventory: Path, log: Path, progress: Progress, variables: Mapping[str, object], lock: int
) -> None:
    """Ansible inherits the file descriptor `lock`, so the lab stays locked until it has really ended."""
    scratch = _WITHOUT_DISK if name == "destroy" else {}
    with (
        log.open("ab", buffering=0) as file,
        subprocess.Popen(
            tethered(_command(name, inventory, variables)),
            env=ansible_environment() | _PLAIN_OUTPUT | scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lock],
            encoding="utf-8",
        ) as process,
    ):

        def logged(line: str) -> str:
            with suppress(OSError):  # a full disk must not stop the playbook that would free it
                file.write(f"{time.strftime('%F %T')} {line}".encode())
            return line

        try:
            failure = follow(map(logged, process.stdout or ()), progress)
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        failure = failure or f"ansible-playbook ended with status {process.returncode}"
        raise WeighbridgeError(f"{failure}\nThe full log is {log}")
