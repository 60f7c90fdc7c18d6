"""Works out field types from documents, and refuses a value that its field cannot hold."""

from collections.abc import Mapping
from reprlib import repr as shorten
from typing import Any

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.coercion import COERCE, LONGS, NATIVE
from inkseek.schema.completions import completions_in
from inkseek.schema.dates import is_date
from inkseek.schema.definition import FieldType, Source
from inkseek.schema.paths import SCALARS, Scalar, flatten
from inkseek.schema.points import COORDINATES, Flat, point_of, point_paths, points_in

HOLDS: dict[FieldType, str] = {
    "text": "text",
    "keyword": "text",
    "long": "numbers",
    "double": "numbers",
    "date": "dates",
    "boolean": "true or false",
    "geo_point": "points",
    "completion": "completions",
}

# Suggestions come from the first of these that holds short text, unless the collection says otherwise.
TITLE_NAMES = ("title", "name", "text", "word")
SHORT_CHARS = 200

ONLY_TEXT = frozenset([str])


class FieldConflict(BadInput):
    type = "field_conflict"


class Inference:
    """The fields of a collection, growing as it is shown documents."""

    def __init__(self, known: Mapping[str, FieldType]) -> None:
        self.fields: dict[str, FieldType] = {}
        self._known = known
        self._native: dict[str, type | None] = {}
        self._objects: set[str] = set()
        self._points: set[str] = set()
        self._completions: list[str] = []
        self._brevity: dict[str, int] = {}  # for each new title-like field, short texts less long ones
        self.declare(known)

    def admit(self, source: Source) -> None:
        """Take in a document's fields. One that is refused changes nothing."""
        native = self._native
        for key, value in source.items():
            kind, usual = type(value), native.get(key)
            if kind is usual:
                fits = kind is not int or value in LONGS
            else:
                fits = usual is str and kind is list and ONLY_TEXT.issuperset(map(type, value))
            if not fits:
                self._admit_with_care(source)
                break
        for path in self._brevity:
            if type(text := source.get(path)) is str:
                self._brevity[path] += 1 if len(text) <= SHORT_CHARS else -1

    def declare(self, fields: Mapping[str, FieldType]) -> None:
        """Set the types of these fields, if their names fit beside the others."""
        new = [path for path in fields if path not in self.fields]
        if len(self.fields) + len(new) > limits.FIELD_COUNT:
            raise BadInput(f"a collection holds at most {limits.FIELD_COUNT} fields")
        objects = self._objects.union(*map(_parents, new))
        for path in (*self.fields, *new) if new else ():
            if path in objects and (fields.get(path) or self.fields[path]) != "geo_point":
                raise FieldConflict(f"field {path!r} cannot hold both objects and plain values")
        self._objects = objects
        self.fields.update(fields)
        self._points.update(path for path, kind in fields.items() if kind == "geo_point")
        self._completions = [path for path, kind in self.fields.items() if kind == "completion"]
        self._native.update({path: NATIVE[kind] for path, kind in fields.items()})
        for point in self._points:  # their coordinates always need checking
            self._native.update({f"{point}.{name}": None for name in COORDINATES})

    def absorb(self, others: Mapping[str, FieldType]) -> None:
        """Take in the fields that were inferred from other documents."""
        changed = {}
        for path, kind in others.items():
            ours = self.fields.get(path)
            if ours is None or (ours, kind) == ("long", "double") or (path, kind) == ("id", "text"):
                changed[path] = kind
            elif HOLDS[ours] not in ("text", HOLDS[kind]):
                raise FieldConflict(f"field {path!r} holds {HOLDS[ours]}, so it cannot hold {HOLDS[kind]}")
        self.declare(changed)

    def short_titles(self) -> list[str]:
        """The title-like fields that these documents were the first to fill, mostly with short text."""
        return [
            path
            for path, brevity in self._brevity.items()
            if brevity >= 0 and self.fields[path] in ("text", "keyword")
        ]

    def _admit_with_care(self, source: Source) -> None:
        _check_shape(source, 0, 1)
        flat = flatten(source)
        changed: dict[str, FieldType] = dict.fromkeys(self._new_points(flat), "geo_point")
        for path in (*self._points, *changed):
            try:
                points_in(flat, path)
            except ValueError as error:
                raise FieldConflict(f"field {path!r} holds points, and {error}") from None
        for path in self._completions:
            try:
                completions_in(source, path)
            except ValueError as error:
                raise FieldConflict(
                    f"field {path!r} holds texts, or an input and a weight: {error}"
                ) from None
            flat = {inner: found for inner, found in flat.items() if not f"{inner}.".startswith(f"{path}.")}
        for path, found in flat.items():
            kind = self.fields.get(path) or changed.get(path)
            if kind == "geo_point":
                continue
            if not kind and (point_of(self.fields, path) or point_of(changed, path)):
                kind = changed[path] = "double"
            for value in found:
                kind = self._widen(path, kind, value)
            if kind and kind != self.fields.get(path):
                changed[path] = kind
        if changed:
            self.declare(changed)
            self._brevity |= {
                path: 0 for path in changed if path.lower() in TITLE_NAMES and path not in self._brevity
            }

    def _new_points(self, flat: Flat) -> list[str]:
        """Coordinates that the collection already has as plain numbers stay free to hold any number."""
        new = sorted(point_paths(flat) - self.fields.keys())
        return [path for path in new if not any(f"{path}.{name}" in self.fields for name in COORDINATES)]

    def _widen(self, path: str, kind: FieldType | None, value: Scalar) -> FieldType | None:
        if value == "":  # how forms and spreadsheets say "no value", in a field of any type
            return kind
        kind = kind or _type_of(value)
        if _holds(kind, value):
            return kind
        if kind == "long" and _holds("double", value):
            return "double"
        # Any id can be text. And a field that is new in this batch may have been typed too hastily, from a
        # title such as 1984 or from a text that only looked like a date.
        if path == "id" or (path not in self._known and (kind == "date" or path.lower() in TITLE_NAMES)):
            return "text"
        raise FieldConflict(f"field {path!r} holds {HOLDS[kind]}, so it cannot hold {shorten(value)}")


def default_suggest(short_titles: list[str]) -> tuple[str, ...]:
    return tuple(sorted(short_titles, key=lambda path: TITLE_NAMES.index(path.lower()))[:1])


def _type_of(value: Scalar) -> FieldType:
    if isinstance(value, str):
        return "date" if is_date(value) else "text"
    if isinstance(value, bool):
        return "boolean"
    return "long" if isinstance(value, int) else "double"


def _holds(kind: FieldType, value: Scalar) -> bool:
    try:
        COERCE[kind](value)
    except ValueError:
        return False
    return True


def _parents(path: str) -> list[str]:
    if not 0 < len(path) <= limits.ID_CHARS or not path.strip() or "\0" in path:
        raise BadInput(f"{shorten(path)} cannot name a field: use 1 to {limits.ID_CHARS} characters")
    return [path[:at] for at, character in enumerate(path) if character == "."]


def _check_shape(value: Any, path_chars: int, depth: int) -> None:
    """Bound the depth and the length of paths, before anything spells the paths out."""
    if depth > limits.JSON_DEPTH:
        raise BadInput(f"it is nested more than {limits.JSON_DEPTH} levels deep")
    if isinstance(value, dict):
        for key, inner in value.items():
            if path_chars + len(key) > limits.ID_CHARS:
                raise BadInput(f"the name of field {shorten(key)} passes {limits.ID_CHARS} characters")
            if isinstance(inner, dict | list):
                _check_shape(inner, path_chars + len(key) + 1, depth + 1)
    elif isinstance(value, list) and not SCALARS.issuperset(map(type, value)):
        for inner in value:
            if isinstance(inner, dict | list):
                _check_shape(inner, path_chars, depth + 1)
