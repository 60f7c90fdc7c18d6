"""`inkseek serve`."""

from functools import partial
from typing import TYPE_CHECKING

import click

from inkseek.cli.options import Command, with_settings

if TYPE_CHECKING:
    from inkseek.settings import Settings


def listening_options(command: Command) -> Command:
    shown = partial(click.option, show_default=True)
    host = shown("--host", default="127.0.0.1", help="The address to listen on")
    port = shown("--port", default=8000, type=click.IntRange(0, 65535), help="0 picks a free one")
    workers = shown("--workers", default=1, type=click.IntRange(1), help="One for each core to use")
    return host(port(workers(command)))


@click.command()
@listening_options
@with_settings
def serve(settings: "Settings", host: str, port: int, workers: int) -> None:
    """Serve the site and the API."""
    from inkseek.web.server.main import run_server

    run_server(settings, host, port, workers, say=partial(click.echo, err=True))
