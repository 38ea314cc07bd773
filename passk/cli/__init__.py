"""The `passk` command."""

from passk.cli.commands import app


def main() -> None:
    app(prog_name="passk")
