"""Collections: trying searches, and tuning them."""

import time
from typing import Any

import msgspec
from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.overview import Overview
from inkseek.collections.options import read_options
from inkseek.errors import BadInput
from inkseek.schema.definition import ARTICLES, Definition
from inkseek.search.typed import Typed
from inkseek.web.admin.failures import attempt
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
    if request.method == "POST":
        with attempt():
            if "drop" in request.form:
                app.collections.drop(name)
                return done(_("The collection is deleted."), link("collections.show"))
            app.collections.configure(name, read_options(_tuning(definition)))
            return done(_("Saved."))
    trial = {}
    with attempt():
        trial = _try(definition, request.args.get("q", ""))
    return page("collection.html", definition=definition, size=_size(definition), **trial)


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


def _tuning(definition: Definition) -> dict[str, Any]:
    form, old = request.form, definition.settings
    try:
        weights = {
            f: float(typed) for f in definition.fields if (typed := form.get(f"weight.{f}", "").strip())
        }
    except ValueError:
        raise BadInput(_("A field's weight is a number.")) from None
    tuning: dict[str, Any] = {
        "field_weights": {f: w for f, w in old.field_weights.items() if f not in definition.fields} | weights,
        "synonyms": [line.strip() for line in form.get("synonyms", "").splitlines() if line.strip()],
        "returned": [name for each in form.get("returned", "").split(",") if (name := each.strip())] or None,
    }
    if definition.name != ARTICLES:  # the site's own search box depends on these
        tuning |= {"public": "public" in form, "weight": form.get("weight") or None}
        if set(chosen := form.getlist("suggest")) != set(old.suggest):
            tuning["suggest"] = chosen
    return tuning
