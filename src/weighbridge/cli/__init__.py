"""The command line: a thin front on the playbooks and the Python layers."""

import sys

import typer

from weighbridge.errors import WeighbridgeError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)


def main() -> None:
    try:
        app(prog_name="weighbridge")
    except WeighbridgeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
