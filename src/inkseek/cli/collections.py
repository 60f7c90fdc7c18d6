"""`inkseek load`: a file or another server's index becomes a collection."""

import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inkseek.cli.options import with_app
from inkseek.cli.semantic import semantic_option, wait_for_vectors

if TYPE_CHECKING:
    from tqdm import tqdm

    from inkseek.app import Inkseek
    from inkseek.collections.loading import Mode, Record
    from inkseek.collections.remote import RemoteIndex
    from inkseek.schema.definition import Definition, FieldType


@click.command()
@click.argument("name")
@click.argument("file")
@click.option("--suggest", metavar="FIELD", multiple=True, help="Complete from this field. May repeat.")
@click.option("--weight", metavar="FIELD", help="A number that ranks documents, the highest first.")
@click.option("--pinyin", metavar="FIELD", help="A field whose readings override the derived ones.")
@click.option("--distinct", metavar="FIELD", help="Give one hit for each value of this field.")
@click.option("--hidden", metavar="FIELD", multiple=True, help="Only a write key can see or query it.")
@click.option("--public/--private", default=None, help="Whether anyone may read it. A new one is private.")
@click.option("--replace", is_flag=True, help="Replace the collection's documents, and keep its settings.")
@click.option("--append", is_flag=True, help="Add to the collection, replacing documents with the same id.")
@click.option(
    "--id", "id_field", metavar="FIELD", help="The field that holds ids, if not id. '' makes them up."
)
@click.option("--encoding", default="utf-8", show_default=True, help="Such as gbk, big5, cp1252 or utf-16.")
@click.option("--format", type=click.Choice(["json", "csv", "words"]), help="If the file does not show it.")
@click.option(
    "--part", metavar="NAME", help="A workbook's sheet, or a list in a JSON object, if it has several."
)
@click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark, if 1,234 is unclear.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="A table's dates, if 01/02/2024 is unclear.")
@click.option(
    "--text", metavar="FIELD", multiple=True, help="Keep this field as text, whatever it looks like."
)
@semantic_option
@with_app
def load(app: "Inkseek", name: str, file: str, replace: bool, append: bool, **given: Any) -> None:
    """Load FILE into the collection NAME, all or nothing.

    FILE is JSON, JSON Lines, CSV, TSV, an Excel workbook or a word list, or the URL of an
    Elasticsearch or OpenSearch index.
    """
    from tqdm import tqdm

    from inkseek.schema.mappings import write_mappings

    if replace and append:
        raise click.UsageError("Choose one of --replace and --append.")
    mode: Mode = "replace" if replace else "append" if append else "create"
    options = {
        key: given[key]
        for key in ("suggest", "weight", "pinyin", "distinct", "hidden", "public", "semantic")
        if given[key] not in (None, ())
    }
    declared: dict[str, FieldType] = dict.fromkeys(given["text"], "text")
    settled = _settled_types(app, name, mode)
    is_remote = file.startswith(("http://", "https://"))
    with tqdm(
        desc="Reading", unit="" if is_remote else "B", unit_scale=True, leave=False, disable=None
    ) as bar:
        if is_remote:
            from inkseek.collections.remote import RemoteIndex

            index = RemoteIndex(file, app.settings)
            declared = {path: kind for path, kind in index.types().items() if path not in settled} | declared
            records = _from_index(index, bar, given["id_field"])
        else:
            records = _from_file(Path(file), bar, given, settled | declared)
        with closing(records):
            count = app.collection(name).load(
                records,
                options=options | {"mappings": write_mappings(declared)},
                mode=mode,
                unit="document" if is_remote else "line",
            )
    _report(count, app.collections.get(name))
    wait_for_vectors(app, name)


def _settled_types(app: "Inkseek", name: str, mode: "Mode") -> "dict[str, FieldType]":
    if mode == "create" or not app.collections.known(name):
        return {}
    generation = app.collections.generation(name)
    return generation.fields if mode == "append" else generation.declared


def _from_file(
    path: Path, bar: "tqdm[Any]", given: dict[str, Any], types: "dict[str, FieldType]"
) -> "Generator[Record]":
    from inkseek.collections.files import FileOptions, Spelling, read_file

    def show(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    options = FileOptions(
        given["format"],
        given["encoding"],
        Spelling(given["decimal"], given["dates"]),
        given["id_field"],
        given["part"],
    )
    yield from read_file(path, options, types, show, lambda text: bar.write(text, sys.stderr))
    bar.set_description("Indexing")


def _from_index(index: "RemoteIndex", bar: "tqdm[Any]", id_field: str | None) -> "Generator[Record]":
    bar.total = index.count()
    for number, (id, source) in enumerate(index.documents(), 1):
        bar.update()
        yield number, id if id_field is None else source.get(id_field), source
    bar.set_description("Indexing")


def _report(count: int, definition: "Definition") -> None:
    settings = definition.settings
    fields = ", ".join(f"{path} ({kind})" for path, kind in definition.fields.items())
    click.echo(f"Fields: {fields or 'none'}", err=True)
    if settings.suggest:
        click.echo(f"Suggestions come from {', '.join(settings.suggest)}.", err=True)
    else:
        click.echo("It has no suggestions: name a field with --suggest to get them.", err=True)
    documents = f"{count:,} document{'' if count == 1 else 's'}"
    click.echo(
        f"Loaded {documents} into {definition.name}, which is {'public' if settings.public else 'private'}."
    )
