"""Writes to the site as a collection. Its documents are articles, saved by the same code as in the editor."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import msgspec

from inkseek.app.collection import Collection
from inkseek.app.site_reader import SiteReader, written_fields
from inkseek.articles.model import ArticleInput
from inkseek.articles.writer import Saved, Write
from inkseek.collections.actions import Action, Outcome, about, resulting_source
from inkseek.errors import BadInput, InkseekError
from inkseek.schema.dates import from_millis, to_millis
from inkseek.schema.definition import Source
from inkseek.store.database import batched

if TYPE_CHECKING:
    from inkseek.app import Inkseek

DERIVED = ("url", "views")


class SiteCollection(SiteReader, Collection):
    def write(self, actions: Sequence[Action]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for is_plain, run in groupby(actions, lambda action: action.verb == "index"):
            # Other actions depend on what is stored, so they go one at a time.
            for batch in batched(run, 200 if is_plain else 1):
                outcomes += (
                    _delete(self._app, batch[0]) if batch[0].verb == "delete" else _save(self._app, batch)
                )
        return outcomes


def _delete(app: "Inkseek", action: Action) -> list[Outcome]:
    return [Outcome(action.id, "deleted" if app.articles.delete(action.id or "") else "not_found")]


def _save(app: "Inkseek", actions: list[Action]) -> list[Outcome]:
    attempts = [_prepare(app, action) for action in actions]
    saved = iter(app.articles.save_many([each for each in attempts if isinstance(each, Write)]))
    results = [next(saved) if isinstance(each, Write) else each for each in attempts]
    return [
        Outcome(result.article.id, "created" if result.created else "updated")
        if isinstance(result, Saved)
        else Outcome(action.id, about(action.id, result))
        for action, result in zip(actions, results, strict=True)
    ]


def _prepare(app: "Inkseek", action: Action) -> Write | InkseekError:
    try:
        if action.verb == "index" or action.id is None:
            return Write(input=_read_input(action.source), id=action.id)
        old = app.articles.find([action.id]).get(action.id)
        source = resulting_source(action, written_fields(old) if old else None)
        return Write(input=_read_input(source), id=action.id, expected_version=old.version if old else 0)
    except InkseekError as error:
        return error


def _read_input(source: Source) -> ArticleInput:
    # What a read added is let through, so that a document can be fetched, changed and put back.
    given = {name: value for name, value in source.items() if name not in DERIVED and value is not None}
    for name in ("tags", "categories", "series"):
        if isinstance(given.get(name), str):
            given[name] = [given[name]]
    for name in ("publish_at", "revised_at"):
        if isinstance(when := given.get(name), str | int | float):
            try:
                given[name] = from_millis(to_millis(when))
            except ValueError:
                raise BadInput(f"{name} must be a date, such as 2024-05-01T09:00:00+08:00") from None
    try:
        return msgspec.convert(given, ArticleInput)
    except msgspec.ValidationError as error:
        raise BadInput(str(error)) from None
