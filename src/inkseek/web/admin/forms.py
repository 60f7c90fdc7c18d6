"""What a form shows, and what the person changed in it.

A form carries a digest of each value that it showed. Only what differs from that is saved, so a form that has
been open for long cannot undo a newer change. A view uses it so:

    form = Form({"title": site.title, "public": site.public})
    if request.method == "POST":
        with attempt():
            save(form.changes())
            return done(_("Saved."))
    return page("settings.html", form=form)
"""

import json
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from flask import g, request

from inkseek.accounts.digests import digest
from inkseek.errors import Conflict
from inkseek.messages import Message

SHOWN = "form_shown"


class InputTable(NamedTuple):
    """A table of inputs, such as a menu, which changes as a whole. Empty rows do not count."""

    columns: Sequence[str]  # the inputs' names
    rows: Sequence[Sequence[str]]


Value = str | bool | set[str] | InputTable  # a text or a choice, a box, boxes of one name, a table


class Form:
    def __init__(self, saved: Mapping[str, Value]) -> None:
        """`saved` is what is stored now, by the name of each field."""
        self.values: dict[str, Any] = {name: _tidy(value) for name, value in saved.items()}
        self.conflicts: dict[str, Value] = {}  # what someone else saved in fields that were changed here too
        self._saved = dict(self.values)

    @property
    def shown(self) -> str:
        return urlencode({name: _digest(value) for name, value in self._saved.items()})

    def changes(self) -> dict[str, Any]:
        """The fields to save. From here on `values` holds them too, so that a refused form keeps them."""
        shown = dict(parse_qsl(request.form.get(SHOWN, self.shown)))
        changes = {}
        for name, saved in self._saved.items():
            entered = _entered(name, saved)
            if name in shown and _digest(entered) != shown[name] and entered != saved:
                changes[name] = entered
                if _digest(saved) != shown[name]:
                    self.conflicts[name] = saved
        self.values |= changes
        if self.conflicts:
            raise Conflict(
                Message(
                    "Nothing was saved, because the marked fields were changed elsewhere meanwhile. "
                    "Save again to replace those changes with yours."
                )
            )
        return changes

    def value(self, name: str, default: Value = "") -> Any:
        """What a field shows. One that stands for nothing stored has its default, until it is refused."""
        if name in self.values:
            return self.values[name]
        return _entered(name, default) if request.method == "POST" and "failure" in g else default


def _entered(name: str, like: Value) -> Value:
    sent = request.form
    match like:
        case bool():
            return name in sent
        case set():
            return set(sent.getlist(name))
        case InputTable(columns):
            return _tidy(InputTable(columns, list(zip_longest(*map(sent.getlist, columns), fillvalue=""))))
    return _tidy(sent.get(name, like))  # a disabled field is not sent


def _tidy(value: Value) -> Value:
    if isinstance(value, InputTable):
        rows = [tuple(cell.strip() for cell in row) for row in value.rows]
        return InputTable(value.columns, [row for row in rows if any(row)])
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value


def _digest(value: Value) -> str:
    return digest(json.dumps(value, default=sorted))[:16]
