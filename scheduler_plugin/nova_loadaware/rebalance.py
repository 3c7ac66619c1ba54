"""Print the moves that would relieve overloaded hosts. Run it where nova-scheduler runs, as its user.

Exits with 1 if telemetry is stale or a move fails, and with 2 if the settings are wrong.
"""

import argparse
import contextlib
import dataclasses
import json
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nova_loadaware.scheduling import move_text

Turns = Callable[[], dict[str, Any]]


def turns(
    named: Sequence[str],
    apply: bool,
    options: Mapping[str, str],
    tell: Callable[[str], object],
    is_service: bool = False,
) -> Turns:
    """Returns what makes a turn. `options` count where the files state none.

    Raises ValueError if the settings are wrong.
    """
    sys.argv = [sys.argv[0]]
    import nova.cmd.scheduler  # noqa: F401 - first, since it chooses between eventlet and native threads
    from nova import config
    from oslo_config import cfg

    from nova_loadaware import own_settings
    from nova_loadaware.guest_source import PrometheusGuests
    from nova_loadaware.guests import Guests
    from nova_loadaware.monitor import Monitor
    from nova_loadaware.options import read_settings
    from nova_loadaware.prometheus import PrometheusSource
    from nova_loadaware.rebalancing import metrics
    from nova_loadaware.rebalancing.nova_cloud import NovaCloud
    from nova_loadaware.rebalancing.rebalancer import Rebalancer
    from nova_loadaware.scheduling.runtime import state_dir
    from nova_loadaware.state.journal import Journal
    from nova_loadaware.state.roster_file import RosterFile
    from nova_loadaware.telemetry.clock import PrometheusClock
    from nova_loadaware.telemetry.prometheus_client import Client

    try:
        if not (files := own_settings.with_policy(named)):
            raise ValueError("no nova.conf was found. Name the scheduler's with --config-file")
        config.parse_args(sys.argv, default_config_files=files)
        settings = read_settings(config.CONF, options)
    except cfg.Error as error:
        raise ValueError(error) from error
    apply, folder = apply and not settings.shadow, state_dir(settings)
    monitor = Monitor(PrometheusSource(settings), settings, clock := PrometheusClock(Client(settings)))
    guests = Guests(PrometheusGuests(monitor), settings, RosterFile(folder, "wait" if apply else "read"))
    journal = Journal(folder, mend=apply)
    rebalancer = Rebalancer(
        NovaCloud(monitor), monitor, guests, journal, lambda e: tell(move_text.of_move(vars(e)))
    )

    def turn() -> dict[str, Any]:
        clock.set(monitor.doubts)
        monitor.refresh()
        guests.refresh(clock())
        about = {"apply": apply, "shadow": settings.shadow, "interval_s": settings.guest_interval or 60}
        done = rebalancer.turn(apply)
        if apply or is_service:
            try:
                metrics.publish(Path(settings.metrics_dir or folder), done, is_service)
            except OSError as error:
                tell(f"Metrics are not kept: {error}")
        return about | dataclasses.asdict(done)

    return turn


def _end_with_input() -> None:
    """Even in mid-move: the next turn finds out from Nova what happened."""
    from nova_loadaware.native import threading

    def wait() -> None:
        sys.stdin.read()
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m nova_loadaware.rebalance", description=__doc__)
    parser.add_argument(
        "--apply", action="store_true", help="make the moves, unless [loadaware] shadow is on"
    )
    parser.add_argument("--watch", action="store_true", help="go on, with a turn in each guest_interval")
    parser.add_argument("--json", action="store_true", help="a line for each turn")
    parser.add_argument(
        "--config-file",
        action="append",
        default=[],
        help="the scheduler's own; by default, Nova's usual files",
    )
    parser.add_argument(
        "--end-with-input",
        action="store_true",
        help="end when standard input does, as a container's client must",
    )
    arguments = parser.parse_args(argv)
    # The scheduler's own log has the deprecations in Nova's libraries already.
    warnings.simplefilter("ignore")
    logging.basicConfig(level=logging.ERROR)

    def say(*lines: str) -> None:
        for line in lines:
            print(line, file=sys.stderr if arguments.json else sys.stdout, flush=True)

    try:
        turn = turns(arguments.config_file, arguments.apply, {}, say, arguments.apply and arguments.watch)
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    if arguments.end_with_input:
        _end_with_input()
    narrator = move_text.Narrator()
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            began, done = time.monotonic(), turn()
            if arguments.json:
                print(json.dumps(done), flush=True)
            else:
                say(*narrator.news(done, told=done["apply"]))
            if not arguments.watch:
                return int(move_text.has_failed(done))
            time.sleep(max(done["interval_s"] - (time.monotonic() - began), 1))
    return 130


if __name__ == "__main__":
    sys.exit(main())
