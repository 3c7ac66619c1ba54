"""The command line: a thin front on the playbooks and the Python layers."""

import sys

import typer

from weighbridge.cli import generate, importing, report
from weighbridge.errors import WeighbridgeError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
app.add_typer(importing.app, name="import")
app.command()(generate.generate)
app.command()(report.report)


def main() -> None:
    try:
        app(prog_name="weighbridge")
    except WeighbridgeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
