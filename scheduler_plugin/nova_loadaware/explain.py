"""Explain the latest decision that this machine recorded for a VM, and its moves. Exits with 3 if none."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from nova_loadaware.scheduling.explanation_text import as_text
from nova_loadaware.state.database import StorageError
from nova_loadaware.state.journal import Journal
from nova_loadaware.state.records import Records

NO_RECORD = (
    "Nova weighs nothing when only one host fits, its own policies leave no record, "
    "and old records make way for new ones (see record_mb)"
)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m nova_loadaware.explain", description=__doc__)
    parser.add_argument("instance", help="the VM's UUID")
    parser.add_argument("--host", help="where Nova has the VM: its OS-EXT-SRV-ATTR:host")
    parser.add_argument(
        "--computes", default="", help="every compute, with commas, to name those not offered"
    )
    parser.add_argument(
        "--state-dir", type=Path, default="/var/lib/nova/loadaware", help="default: %(default)s"
    )
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args(argv)
    records = Records(arguments.state_dir)
    try:
        record = records.latest(instance := arguments.instance.lower())
        moves = list(map(vars, Journal(arguments.state_dir).of(instance)))
    except (StorageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    if record is None and not moves:
        print(f"error: {records.path} has no record of {arguments.instance}. {NO_RECORD}", file=sys.stderr)
        return 3

    from nova_loadaware.scheduling.explanation import explain  # imports Nova, which is slow

    computes = [host for host in arguments.computes.split(",") if host]
    decision = explain(record, arguments.host or None, computes) if record else {"instance": instance}
    explanation = decision | {"moves": moves}
    print(json.dumps(explanation) if arguments.json else as_text(explanation))
    return 0


if __name__ == "__main__":
    sys.exit(main())
