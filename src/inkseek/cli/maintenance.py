"""Commands for whoever runs the site: back up, restore, move, reindex and check."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from inkseek.cli.options import with_app, with_settings, with_settings_to_read

if TYPE_CHECKING:
    from inkseek.app import Inkseek
    from inkseek.settings import Settings


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@with_settings_to_read
def backup(settings: "Settings", file: Path) -> None:
    """Write the whole site to one file. A running server can go on."""
    from inkseek.store.backup import write_backup
    from inkseek.store.opening import opened_store, readable

    with readable(settings, file) as source, opened_store(source) as store:
        manifest = write_backup(store, file)
    click.echo(f"Backed up {manifest.summary()} to {file}", err=True)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace the data that is there")
@with_app
def restore(app: "Inkseek", file: Path, force: bool) -> None:
    """Bring a site back from a backup, on SQLite or PostgreSQL."""
    from inkseek.store.backup import restore_backup

    manifest = restore_backup(app.store, file, overwrite=force)
    click.echo(f"Restored {manifest.summary()}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC", err=True)
    click.echo("Building the indexes", err=True)
    app.indexer.catch_up()


@click.command()
@click.option("--database-url", metavar="URL", help="The PostgreSQL database to keep the site in")
@click.option("--redis-url", metavar="URL", help="The Redis for suggestions and the shared cache")
@click.option("--search-url", metavar="URL", help="The Elasticsearch or OpenSearch to search with")
@click.option("--embedded", is_flag=True, help="Bring every part not named above back into the data folder")
@click.option("--force", is_flag=True, help="Replace the data that the new database holds")
@with_settings
def move(settings: "Settings", embedded: bool, force: bool, **given: str | None) -> None:
    """Move the site to PostgreSQL, Redis and a search server, or back."""
    from inkseek.app.move import move_site

    urls = {name: url or "" for name, url in given.items() if url is not None or embedded}
    if not urls:
        raise click.UsageError("Say where to: --database-url, --redis-url, --search-url or --embedded.")
    move_site(settings, urls, overwrite=force, say=lambda line: click.echo(line, err=True))


@click.command()
@click.argument("names", metavar="[COLLECTION]...", nargs=-1)
@with_app
def reindex(app: "Inkseek", names: tuple[str, ...]) -> None:
    """Build the indexes afresh, beside those in use."""
    for definition in [app.collections.get(name) for name in names] or app.collections.live():
        click.echo(f"Indexing {definition.name}", err=True)
        app.indexer.wait(app.collections.rebuild(definition.name))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON")
@with_settings
def check(settings: "Settings", as_json: bool) -> None:
    """Say what is wrong with the store, the services or the indexes. Exits with 1 if anything failed."""
    import msgspec

    from inkseek.app.health import examine

    findings = examine(settings)
    if as_json:
        click.echo(msgspec.json.encode(findings))
    else:
        width = max(len(finding.part) for finding in findings)
        for finding in findings:
            click.echo(f"{finding.state:8}{finding.part:{width}}  {finding.detail}")
    if any(finding.state == "failed" for finding in findings):
        raise click.exceptions.Exit(1)
