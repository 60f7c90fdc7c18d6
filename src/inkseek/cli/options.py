"""Decorators that give a command its `--data` option, and what that folder holds as its first argument."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

Command = Callable[..., None]


def with_settings(command: Command, *, only_reads: bool = False) -> Command:
    @click.option(
        "--data", metavar="DIR", help="The data folder [default: $INKSEEK_DATA, else ./inkseek-data]"
    )
    @wraps(command)
    def run(data: str | None, **options: Any) -> None:
        from inkseek.settings import load_settings, read_settings

        settings = read_settings(data) if only_reads else load_settings(data)
        from inkseek.app.heap import collect_seldom

        collect_seldom()
        command(settings, **options)

    return run


def with_settings_to_read(command: Command) -> Command:
    """The folder may be read-only."""
    return with_settings(command, only_reads=True)


def with_app(command: Command) -> Command:
    @with_settings
    @wraps(command)
    def run(settings: Any, **options: Any) -> None:
        from inkseek.app import Inkseek

        # What the indexer warns of, the command goes on to say in its one line.
        logging.basicConfig(format="%(message)s", level=logging.ERROR)
        with Inkseek(settings) as app:
            command(app, **options)

    return run
