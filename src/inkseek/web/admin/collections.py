"""Collections: trying searches, and tuning them."""

import re
import time
from typing import Any

import msgspec
from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.overview import Overview
from inkseek.collections.options import TEXTS, read_options
from inkseek.errors import BadInput, Conflict, InkseekError
from inkseek.schema.definition import ARTICLES, CollectionSettings, Definition
from inkseek.search.typed import Typed
from inkseek.web.admin.failures import attempt, explain
from inkseek.web.admin.forms import Form, Value
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, link, page
from inkseek.web.context import current

routes = Blueprint("collections", __name__, url_prefix="/collections")


@routes.get("")
def show() -> ResponseReturnValue:
    app = current()
    return page("collections.html", collections=[(each, _size(each)) for each in app.collections.live()])


@routes.route("/<name>", methods=GET_AND_POST)
def one(name: str) -> ResponseReturnValue:
    app = current()
    definition = app.collections.get(name)
    form = Form(_fields(definition))
    if request.method == "POST":
        with attempt():
            if "drop" in request.form:
                if request.form["drop"] not in ("", definition.uid):
                    raise Conflict(_("This collection was loaded anew meanwhile, so it was not deleted."))
                app.collections.drop(name)
                return done(_("The collection is deleted."), link("collections.show"))
            app.collections.configure(name, read_options(_settings(form.changes(), definition.settings)))
            return done(_("Saved."))
    trial: dict[str, Any] = {}
    try:
        trial["is_rebuilding"] = _is_rebuilding(definition)
        if definition.settings.semantic:
            trial |= {
                "embedding": app.semantic.progress(definition),
                "fault": explain(app.semantic.problem()),
            }
        trial |= _try(definition, request.args.get("q", ""))
    except InkseekError as error:  # shown beside the form, so that it hides no refusal of the form
        trial["problem"] = explain(error)
    return page("collection.html", form=form, definition=definition, size=_size(definition), **trial)


def _size(definition: Definition) -> int:
    app = current()
    if definition.name == ARTICLES:
        return Overview(app.store).counts().get("published", 0)
    return app.collections.count(definition)


def _try(definition: Definition, text: str) -> dict[str, Any]:
    collection = current().collection(definition.name)
    started = time.perf_counter()
    results = collection.find(Typed(text), record=False)
    milliseconds = (time.perf_counter() - started) * 1000
    sources = [msgspec.json.format(msgspec.json.encode(hit.source)).decode() for hit in results.hits]
    suggestions = collection.suggest(text) if text.strip() and definition.settings.suggest else []
    return {"results": results, "sources": sources, "suggestions": suggestions, "milliseconds": milliseconds}


def _is_rebuilding(definition: Definition) -> bool:
    engines = (current().search_engine, current().suggest_engine)
    return any(engine.index(definition.uid).position(definition) is None for engine in engines)


def _fields(definition: Definition) -> dict[str, Value]:
    settings = definition.settings
    fields: dict[str, Value] = {
        f"weight.{field}": f"{settings.field_weights[field]:g}" if field in settings.field_weights else ""
        for field, type in definition.fields.items()
        if type in TEXTS
    }
    fields |= {"synonyms": "\n".join(settings.synonyms), "returned": ", ".join(settings.returned or ())}
    fields["semantic"] = settings.semantic
    if definition.name != ARTICLES:  # the site's own search box depends on these
        fields |= {
            "public": settings.public,
            "weight": settings.weight or "",
            "suggest": set(settings.suggest),
            "distinct": settings.distinct or "",
            "hidden": ", ".join(settings.hidden),
        }
    return fields


def _settings(changes: dict[str, Any], old: CollectionSettings) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, value in changes.items():
        match name:
            case "public" | "semantic":
                settings[name] = value
            case "weight" | "distinct":
                settings[name] = value or None
            case "synonyms":
                settings[name] = _split(value, "\n")
            case "returned" | "hidden":
                settings[name] = _split(value, "[,，、]") or None
            case "suggest":  # the first field is a result's title, so the order is kept
                ticked = (*old.suggest, *request.form.getlist(name))
                settings[name] = [field for field in ticked if field in value]
            case _:
                weights = settings.setdefault("field_weights", dict(old.field_weights))
                _set_weight(weights, name.removeprefix("weight."), value)
    return settings


def _set_weight(weights: dict[str, float], field: str, entered: str) -> None:
    if not entered:
        del weights[field]
        return
    try:
        weights[field] = float(entered)
    except ValueError:
        raise BadInput(_("A field's weight is a number.")) from None


def _split(text: str, separator: str) -> list[str]:
    return [part for each in re.split(separator, text) if (part := each.strip())]
