"""The API's description, made from its table of operations and the types that they take and give."""

import re
from functools import cache
from importlib.metadata import version
from itertools import product
from types import NoneType
from typing import Any, get_args

import msgspec

from inkseek.web.api.calls import Call
from inkseek.web.api.operations import OPERATIONS, Operation, operation
from inkseek.web.api.replies import Failure
from inkseek.web.api.requests import Parameters

VARIABLE = re.compile(r"<(?:\w+:)?(\w+)>")
NAME = {"type": "string", "pattern": r"^[^_/.][^/]*$", "maxLength": 100}
IN_PATH = {"collection": NAME, "type": NAME, "index": NAME}
TEXT = {"type": "string", "minLength": 1}
NDJSON = {kind: {"schema": {"type": "string"}} for kind in ("application/x-ndjson", "text/plain")}


@operation("GET", "/openapi.json")
def description(call: Call, parameters: Parameters) -> dict[str, Any]:
    """Describe this API."""
    return _describe() | {"servers": [{"url": f"{call.request.root}/api"}]}


@cache
def _describe() -> dict[str, Any]:
    kinds = [
        Failure,
        *(kind for each in OPERATIONS for kind in (each.parameters, _required(each.body), each.reply)),
    ]
    found, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(kinds, found, strict=True))
    # A query string's type becomes a list of parameters, so it needs no component of its own.
    schemas |= {kind: components.pop(kind.__name__) for kind in {each.parameters for each in OPERATIONS}}
    paths: dict[str, dict[str, Any]] = {}
    for each in OPERATIONS:
        for number, (path, method) in enumerate(product(each.paths, each.methods)):
            described = _operation(each, path, method, schemas)
            described["operationId"] = f"{each.handler.__name__}{f'_{number + 1}' if number else ''}"
            paths.setdefault(VARIABLE.sub(r"{\1}", path), {})[method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "Inkseek", "version": version("inkseek")},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(each: Operation, path: str, method: str, schemas: dict[Any, Any]) -> dict[str, Any]:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": IN_PATH.get(name, TEXT)}
        for name in VARIABLE.findall(path)
    ]
    in_query = [
        {"name": name, "in": "query", "schema": schema}
        for name, schema in schemas[each.parameters]["properties"].items()
    ]
    described: dict[str, Any] = {
        "summary": each.handler.__doc__,
        "security": [{"key": []}] if each.writes else [{}, {"key": []}],
        "parameters": in_path + in_query,
        "responses": {
            "2XX": {"description": "Done", "content": _json(schemas[each.reply])},
            "414": {"description": "The address is too long"},
            "431": {"description": "The address and headers are too long"},
            "default": {"description": "Refused, or failed", "content": _json(schemas[Failure])},
        },
    }
    if each.body is bytes:
        described["requestBody"] = {"required": True, "content": NDJSON}
    elif each.body and method != "GET":
        body = _required(each.body)
        described["requestBody"] = {"required": body is each.body, "content": _json(schemas[body])}
    return described


def _required(body: Any) -> Any:
    """`X | None` says that a body of type X is optional."""
    return get_args(body)[0] if NoneType in get_args(body) else body


def _json(schema: Any) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
