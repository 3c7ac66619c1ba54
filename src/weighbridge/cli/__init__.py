"""The command line: a thin front on the playbooks and the Python layers."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from weighbridge import __version__, first_look
from weighbridge.cli import (
    admission,
    advise,
    calibrate,
    check,
    doctor,
    explain,
    generate,
    impact,
    importing,
    init,
    lab,
    leftovers,
    policy,
    profiles,
    rebalance,
    replay,
    report,
    run,
    status,
    topology,
    unixbench,
)
from weighbridge.errors import WeighbridgeError
from weighbridge.paths import IS_CHECKOUT

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=True)
for command in (init.init, run.run, lab.up, lab.down, status.status, lab.shell, calibrate.calibrate):
    app.command()(command)
app.command()(unixbench.unixbench)
app.command()(check.check)
app.add_typer(topology.app, name="topology")
app.add_typer(policy.app, name="policy")
app.command()(explain.explain)
app.command()(rebalance.rebalance)
app.command()(doctor.doctor)
app.command()(impact.impact)
app.add_typer(profiles.app, name="profiles")
app.add_typer(importing.app, name="import")
app.command()(generate.generate)
app.command()(replay.replay)
app.command()(advise.advise)
app.command()(admission.admission)
app.command()(report.report)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"weighbridge {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print it.")] = False,
) -> None:
    """Measures load-aware scheduling against Nova's default. Exits with 2 on bad input, 1 on a failure."""
    leftovers.mention_local()


def main() -> None:
    # A kill or a closed terminal then cleans up as Ctrl-C does.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr: a name may not fit the locale
    try:
        if not IS_CHECKOUT:  # there the launcher has looked
            first_look.look(os.getppid(), sys.argv[1:])
        app(prog_name="weighbridge")
    except WeighbridgeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:  # such as a cache or a log that cannot be written
        print(f"error: {error}", file=sys.stderr)
        sys.exit(WeighbridgeError.exit_code)
