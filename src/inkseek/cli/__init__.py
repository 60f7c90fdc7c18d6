"""The `inkseek` command. Its modules import their work late, so that `--help` answers at once."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from inkseek.cli import collections, demo, importing, keys, maintenance, serve, users
from inkseek.errors import InkseekError


@contextmanager
def _exiting_on_sigterm() -> Iterator[None]:
    """As Ctrl-C does, SIGTERM then lets a command undo what it has begun, and remove its scratch files."""

    def leave(number: int, _frame: object) -> None:
        sys.exit(128 + number)  # the status that a shell gives a killed command

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGTERM) is leave:  # `serve` sets its own
            signal.signal(signal.SIGTERM, before)


class Commands(click.Group):
    """Shows a failure that the user can act on as one line, not as a traceback."""

    def invoke(self, context: click.Context) -> Any:
        try:
            with _exiting_on_sigterm():
                return super().invoke(context)
        except InkseekError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{where}") from error


@click.group(
    cls=Commands,
    commands=[
        demo.demo,
        serve.serve,
        importing.import_,
        importing.export,
        collections.load,
        keys.key,
        users.user,
        maintenance.backup,
        maintenance.restore,
        maintenance.move,
        maintenance.reindex,
        maintenance.check,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="inkseek")
def main() -> None:
    """Publish a multilingual site, and search anything as you type."""
