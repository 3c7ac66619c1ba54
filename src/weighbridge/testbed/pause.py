"""Keeps a lab's scheduler off the cores that it shares with the guests, while they are measured.

A load-aware one refreshes all the time, which made a lone web server's p95 a fifth longer than under Nova's
default. On a real cloud that work is on another machine.
"""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from weighbridge.errors import WeighbridgeError

# It goes on when the connection closes, so also after the kit is killed.
_SCRIPT = """
trap 'systemctl kill --signal=CONT nova-scheduler' EXIT
trap exit HUP PIPE TERM
systemctl kill --signal=STOP nova-scheduler || exit
echo paused
cat >/dev/null
"""


@contextmanager
def scheduler_paused(ssh: Sequence[str]) -> Iterator[None]:
    pipe = subprocess.PIPE
    with subprocess.Popen([*ssh, _SCRIPT], stdin=pipe, stdout=pipe, stderr=pipe, text=True) as holder:
        assert holder.stdout
        if holder.stdout.readline() != "paused\n":
            raise WeighbridgeError(f"the scheduler could not be paused: {holder.communicate()[1].strip()}")
        try:
            yield
        finally:
            holder.communicate()
