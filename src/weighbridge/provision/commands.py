"""Other programs on the host."""

import shlex
import subprocess

from ..errors import WeighbridgeError


def run(*command: object, check: bool = True) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if check and done.returncode:
        raise WeighbridgeError(f"`{shlex.join(words)}` failed: {done.stderr.strip()}")
    return done.stdout.strip()


def succeeds(*command: object) -> bool:
    return subprocess.run(list(map(str, command)), capture_output=True).returncode == 0
