"""Print, as JSON for `weighbridge impact`, what this machine's scheduler and rebalancer decided."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nova_loadaware.arithmetic.roster import key
from nova_loadaware.state.database import StorageError
from nova_loadaware.state.journal import Journal
from nova_loadaware.state.records import Records
from nova_loadaware.state.roster_file import RosterFile


def exported(folder: Path, since: float) -> dict[str, Any]:
    """A measured VM has its `mean` load, in the units of HINTS, and the time at which it was last `seen`."""
    outcomes, complete_since = Records(folder).outcomes(since)
    roster = RosterFile(folder, "read").read().roster
    rows = roster.rows(np.array([key(each.instance) for each in outcomes], np.int64)).tolist()
    decisions = [each._asdict() for each in outcomes]
    for decision, row in zip(decisions, rows, strict=True):
        if row >= 0 and (vm := roster.vms[row])["watched_s"][0]:
            decision |= {"mean": vm["mean"].round(4).tolist(), "seen": float(vm["seen"])}
    moves = list(map(vars, Journal(folder).since(since)))
    return {"format": 1, "complete_since": complete_since, "decisions": decisions, "moves": moves}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m nova_loadaware.decisions", description=__doc__)
    parser.add_argument("--since", type=float, default=0, help="in seconds since 1970")
    parser.add_argument(
        "--state-dir", type=Path, default="/var/lib/nova/loadaware", help="default: %(default)s"
    )
    arguments = parser.parse_args(argv)
    try:
        print(json.dumps(exported(arguments.state_dir, arguments.since)))
    except (StorageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
