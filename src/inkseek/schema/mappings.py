"""Field types as Elasticsearch's `mappings` spell them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.completions import KEY_CHARS
from inkseek.schema.definition import FieldType
from inkseek.schema.index_settings import FOR_AUTOCOMPLETE
from inkseek.schema.paths import WHOLE_NAMES
from inkseek.schema.points import point_of

Allowed = Mapping[str, Sequence[Any]]

TYPES: dict[str, FieldType] = {
    "text": "text",
    "search_as_you_type": "text",
    "keyword": "keyword",
    "long": "long",
    "integer": "long",
    "short": "long",
    "byte": "long",
    "double": "double",
    "float": "double",
    "half_float": "double",
    "scaled_float": "double",
    "date": "date",
    "boolean": "boolean",
    "geo_point": "geo_point",
    "completion": "completion",
}
KEYWORD_FIELD = {"keyword": {"type": "keyword"}}

# Options that say how Elasticsearch should store a field, and so change no result.
STORAGE = (
    "store", "doc_values", "eager_global_ordinals", "index_prefixes", "index_phrases", "term_vector",
    "max_shingle_size", "scaling_factor", "meta", "_meta",
)  # fmt: skip
# Options with the values that describe what Inkseek does anyway.
ANALYSERS = ("standard", "english", "snowball", "cjk")
OF_OBJECTS: Allowed = {
    "type": ["object"],
    "dynamic": [True, "true"],
    "enabled": [True],
    "date_detection": [True],
    "_source": [{"enabled": True}],
}
OF_TEXT: Allowed = {"analyzer": ANALYSERS, "search_analyzer": ANALYSERS, "index": [True], "norms": [True]}
OF_COMPLETIONS: Allowed = {
    "analyzer": ["simple", "standard"],
    "search_analyzer": ["simple", "standard"],
    "preserve_separators": [True],
    "preserve_position_increments": [True],
    "max_input_length": range(50, KEY_CHARS + 1),
}
OF_OTHERS: Allowed = {"index": [True, False], "coerce": [True]}  # Elasticsearch searches these unindexed too
# From the usual 256 up, `ignore_above` only guards against huge values. A lower one would change results.
OF_KEYWORDS: Allowed = {**OF_OTHERS, "norms": [False], "ignore_above": range(256, 2**15)}
OPTIONS: dict[FieldType, Allowed] = {"text": OF_TEXT, "keyword": OF_KEYWORDS, "completion": OF_COMPLETIONS}
DATE_FORMAT = re.compile(
    r"(strict_)?date(_optional_time|_time|_time_no_millis)?|epoch_millis|yyyy([-/]MM([-/]dd.*)?)?"
)


def read_mappings(mappings: Any, prefix: str = "") -> dict[str, FieldType]:
    where = f"the mapping of {prefix[:-1]!r}" if prefix else "mappings"
    if not isinstance(mappings, dict) or not isinstance(properties := mappings.get("properties", {}), dict):
        raise BadInput(f'Write {where} as {{"properties": {{"name": {{"type": "text"}}}}}}')
    if prefix.count(".") >= limits.JSON_DEPTH:
        raise BadInput(f"mappings are nested more than {limits.JSON_DEPTH} levels deep")
    _refuse_others(mappings, {"properties": [properties], **OF_OBJECTS}, where)
    fields: dict[str, FieldType] = {}
    for name, field in properties.items():
        path = prefix + name
        if isinstance(field, dict) and field.get("type") == "geo_point":  # it may be a whole address
            fields[path] = "geo_point"
            fields |= read_mappings(field | {"type": "object"}, f"{path}.")
        elif isinstance(field, dict) and field.get("type", "object") != "object":
            fields[path] = _read_type(path, field)
        else:
            fields |= read_mappings(field, f"{path}.")
    return fields


def write_mappings(fields: Mapping[str, FieldType]) -> dict[str, Any]:
    mappings: dict[str, Any] = {"properties": {}}
    for path, kind in fields.items():
        if point_of(fields, path):
            continue
        node = mappings
        for name in path.split("."):
            node = node.setdefault("properties", {}).setdefault(name, {})
        node.update({"type": kind, "fields": KEYWORD_FIELD} if kind == "text" else {"type": kind})
    return mappings


def _read_type(path: str, field: dict[str, Any]) -> FieldType:
    name = field["type"]
    if not isinstance(name, str) or name not in TYPES:
        raise BadInput(f"Field {path!r} has the unsupported type {name!r}. Use one of: {', '.join(TYPES)}")
    kind, where = TYPES[name], f"the mapping of {path!r}"
    options = {key: value for key, value in field.items() if key != "type"}
    if kind in ("text", "keyword"):
        _check_subfields(path, options.pop("fields", {}))
    if kind == "date" and all(map(DATE_FORMAT.fullmatch, str(options.get("format")).split("||"))):
        del options["format"]
    _refuse_others(options, OPTIONS.get(kind, OF_OTHERS), where)
    return kind


def _check_subfields(path: str, given: Any) -> None:
    for name, field in given.items() if isinstance(given, dict) else [("", given)]:
        if name not in WHOLE_NAMES or not isinstance(field, dict) or field.get("type") != "keyword":
            raise BadInput(
                f"[fields] is not supported as written in the mapping of {path!r}: {name[:80]!r} must be a "
                'field of its own. A text field has only "keyword" and "raw", of the type keyword. '
                f"{FOR_AUTOCOMPLETE}"
            )
        _refuse_others(field, {"type": ["keyword"], **OF_KEYWORDS}, f"the mapping of {f'{path}.{name}'!r}")


def _refuse_others(given: dict[str, Any], allowed: Allowed, where: str) -> None:
    for key, value in given.items():
        if key not in STORAGE and value not in allowed.get(key, ()):
            advice = f". Leave it out. {FOR_AUTOCOMPLETE}" if key.endswith("analyzer") else ""
            raise BadInput(f"[{key}] is not supported as written in {where}{advice}")
