"""The site as a collection. Its documents are articles, written by the same code as in the editor."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

import msgspec

from inkseek.articles.model import Article, ArticleInput
from inkseek.articles.writing import Saved, Write
from inkseek.collections.writing import Action, Outcome, about, resulting_source
from inkseek.errors import BadInput, InkseekError, Unavailable
from inkseek.schema.dates import from_millis, to_millis
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.store.database import batched

if TYPE_CHECKING:
    from inkseek.app import Inkseek

DERIVED = ("url", "views")


class Withdrawals:
    """Articles that are no longer listed, but that a lagging search index may still hold and count."""

    def __init__(self, app: "Inkseek") -> None:
        self._app = app
        self._caught_up_with = -1

    def pending(self, definition: Definition) -> list[str]:
        app, version = self._app, self._app.catalog.version
        if version == self._caught_up_with:
            return []
        with suppress(Unavailable):  # the hits are still checked one by one
            if (position := app.search_engine.index(ARTICLES).position(definition)) is not None:
                changed = app.store.changes(ARTICLES, position, 2**62)
                if withdrawn := _unlisted(app, changed):
                    return withdrawn
                self._caught_up_with = version
        return []


def stale(app: "Inkseek", ids: Iterable[str]) -> list[str]:
    """Those of an index's results that readers must not see."""
    if doubtful := _unlisted(app, ids):
        with suppress(Unavailable):
            app.follower.poll()  # the index may be ahead of this process, not behind it
    return doubtful and _unlisted(app, doubtful)


def _unlisted(app: "Inkseek", ids: Iterable[str]) -> list[str]:
    entries = app.catalog.entries
    return [id for id in ids if not ((entry := entries.get(id)) and entry.listed)]


def find_articles(app: "Inkseek", ids: Sequence[str], *, as_writer: bool) -> dict[str, Source]:
    """Articles as documents. A reader gets only those that are listed."""
    found = {}
    for id, article in app.articles.find(ids).items():
        source = _written_fields(article) | {"url": article.url, "views": article.views}
        if not as_writer and article.translation_of and _unlisted(app, [article.translation_of]):
            del source["translation_of"]
        if as_writer or article.state == "published":
            found[id] = source
    return found


def write_articles(app: "Inkseek", actions: Sequence[Action]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for is_plain, run in groupby(actions, lambda action: action.verb == "index"):
        # Other actions depend on what is stored, so they go one at a time.
        for batch in batched(run, 200 if is_plain else 1):
            outcomes += _delete(app, batch[0]) if batch[0].verb == "delete" else _save(app, batch)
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
        source = resulting_source(action, _written_fields(old) if old else None)
        return Write(input=_read_input(source), id=action.id, expected_version=old.version if old else 0)
    except InkseekError as error:
        return error


def _read_input(source: Source) -> ArticleInput:
    # What a read added is let through, so that a document can be fetched, changed and put back.
    given = {name: value for name, value in source.items() if name not in DERIVED and value is not None}
    if isinstance(given.get("tags"), str):
        given["tags"] = [given["tags"]]
    if isinstance(when := given.get("publish_at"), str | int | float):
        try:
            given["publish_at"] = from_millis(to_millis(when))
        except ValueError:
            raise BadInput("publish_at must be a date, such as 2024-05-01T09:00:00+08:00") from None
    try:
        return msgspec.convert(given, ArticleInput)
    except msgspec.ValidationError as error:
        raise BadInput(str(error)) from None


def _written_fields(article: Article) -> Source:
    fields: Source = msgspec.to_builtins(article.as_input())
    return {name: value for name, value in fields.items() if value or name in ("title", "body", "tags")}
