"""`inkseek demo`."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from inkseek.cli.serve import listening_options

MARKER = "is-a-demo"
SIGNS_OF_A_SITE = ("inkseek.db", "inkseek.toml")


@click.command()
@listening_options
@click.option("--data", metavar="DIR", help="A new folder to keep the demo in [default: a temporary one]")
def demo(data: str | None, host: str, port: int, workers: int) -> None:
    """Serve a small sample site and a sample collection."""
    from inkseek.settings import Settings, load_settings
    from inkseek.web.server.main import run_server

    def say(line: str) -> None:
        click.echo(line, err=True)

    if data and _holds_a_site(Path(data)):
        say(f"{data} holds a site of its own, so the demo keeps out of it.")
        data = None
    with ExitStack() as cleanup:
        folder = load_settings(data or cleanup.enter_context(TemporaryDirectory(prefix="inkseek-demo-"))).data
        (folder / MARKER).touch()
        # In a process of its own, so that the server does not keep the importer in memory.
        if subprocess.run([sys.executable, "-P", "-m", "inkseek.demo", folder]).returncode:
            raise click.ClickException("The samples could not be loaded.")
        # Default settings only: those in the environment may name a real site's servers.
        run_server(Settings(data=folder), host, port, workers, say)


def _holds_a_site(folder: Path) -> bool:
    return any((folder / name).exists() for name in SIGNS_OF_A_SITE) and not (folder / MARKER).exists()
