"""Moving in and out."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inkseek.cli.options import with_app, with_settings_to_read
from inkseek.cli.semantic import semantic_option, wait_for_vectors

if TYPE_CHECKING:
    from inkseek.app import Inkseek
    from inkseek.settings import Settings


def pairs(_context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f"write it as {parameter.metavar}, not {wrong[0]!r}")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in given)}


@click.command("import")
@click.argument("source")
@click.option("--dry-run", is_flag=True, help="Give the report, and change nothing.")
@click.option("--prune", is_flag=True, help="Trash the articles whose posts have left the source.")
@click.option("--json", "as_json", is_flag=True, help="Give the whole report as JSON.")
@click.option(
    "--lang", default="", metavar="CODE", help="The language of every post, whatever the source says."
)
@click.option(
    "--map",
    "fields",
    multiple=True,
    callback=pairs,
    metavar="OURS=THEIRS",
    help="Read a field under another name, as in cover=hero.",
)
@click.option(
    "--draft-when", multiple=True, callback=pairs, metavar="FIELD=VALUE", help="What marks a post as a draft."
)
@click.option(
    "--media", type=click.Path(path_type=Path), metavar="DIR", help="A folder with the old site's files."
)
@click.option("--download", is_flag=True, help="Fetch missing pictures from the old site.")
@click.option("--old-url", default="", metavar="URL", help="The old site's address, if the source lacks it.")
@semantic_option
@with_app
def import_(app: "Inkseek", source: str, as_json: bool, semantic: bool | None, **options: Any) -> None:
    """Import a blog, keeping its addresses.

    SOURCE is a Hugo, Hexo, Jekyll or Markdown folder, a WordPress, Ghost or Inkseek export, a .zip or
    .tar.gz of one of those, or the URL of an Elasticsearch or OpenSearch index.
    """
    from tqdm import tqdm

    from inkseek.app.heap import return_unused
    from inkseek.collections.options import read_options
    from inkseek.importers.options import ImportOptions
    from inkseek.importers.run import run_import
    from inkseek.schema.definition import ARTICLES

    setting = read_options({"semantic": semantic})  # now, so that a missing extra is said before the import
    with tqdm(unit=" posts", disable=None, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        report = run_import(app, source, ImportOptions(**options), progress)
    click.echo(report.as_json() if as_json else "\n".join(report.lines()))
    del report  # of a large site, it has many remarks, and building the indexes needs the room
    if not options["dry_run"]:
        return_unused()
        app.indexer.catch_up()
        if semantic is not None:
            app.collections.configure(ARTICLES, setting)
        wait_for_vectors(app, ARTICLES)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@with_settings_to_read
def export(settings: "Settings", folder: Path) -> None:
    """Write the site as Markdown files, media and JSON Lines, which `import` reads back."""
    from inkseek.app import Inkseek
    from inkseek.importers.export import export_site
    from inkseek.store.opening import readable

    with readable(settings, folder) as source, Inkseek(source) as app:
        counts = export_site(app, folder)
    click.echo(f"Exported to {folder}: " + ", ".join(f"{name} {count}" for name, count in counts.items()))
