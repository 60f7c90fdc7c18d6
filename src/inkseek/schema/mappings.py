"""Field types as Elasticsearch's `mappings` spell them."""

from collections.abc import Mapping
from typing import Any

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import FieldType
from inkseek.schema.points import point_of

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
    "date": "date",
    "boolean": "boolean",
    "geo_point": "geo_point",
}
KEYWORD_FIELD = {"keyword": {"type": "keyword"}}


def read_mappings(mappings: Any, prefix: str = "") -> dict[str, FieldType]:
    where = f"the mapping of {prefix[:-1]!r}" if prefix else "mappings"
    if not isinstance(mappings, dict) or not isinstance(properties := mappings.get("properties", {}), dict):
        raise BadInput(f'Write {where} as {{"properties": {{"name": {{"type": "text"}}}}}}')
    if prefix.count(".") >= limits.JSON_DEPTH:
        raise BadInput(f"mappings are nested more than {limits.JSON_DEPTH} levels deep")
    _refuse_others(mappings, {"properties": properties, "type": "object"}, where)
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
    implied = {"fields": KEYWORD_FIELD} if name == "text" else {}
    _refuse_others(field, {"type": name} | implied, f"the mapping of {path!r}")
    return TYPES[name]


def _refuse_others(given: dict[str, Any], allowed: Mapping[str, Any], where: str) -> None:
    for key, value in given.items():
        if key not in allowed or value != allowed[key]:
            raise BadInput(f"[{key}] is not supported as written in {where}")
