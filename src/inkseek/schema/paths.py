"""A document's values by dotted path. `{"a": {"b": 1}}`, `{"a.b": 1}` and `{"a": [{"b": 1}]}` are alike."""

from collections.abc import Sequence
from typing import Any

from inkseek.schema.definition import Source

Scalar = str | int | float | bool
SCALARS = frozenset((str, int, float, bool))
WHOLE_NAMES = ("keyword", "raw")  # `title.keyword` is the whole value of `title`


def base_path(name: str) -> str:
    """The field that a name such as `title.keyword` belongs to."""
    path, dot, last = name.rpartition(".")
    return path if dot and last in WHOLE_NAMES else name


def flatten(source: Source) -> dict[str, list[Scalar]]:
    """Every path that has a value. Nulls and empty lists are left out."""
    flat: dict[str, list[Scalar]] = {}
    for key, value in source.items():
        if type(value) in SCALARS and key not in flat:
            flat[key] = [value]
        else:
            _gather(flat, key, value)
    return flat


def _gather(flat: dict[str, list[Scalar]], path: str, value: Any) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            _gather(flat, f"{path}.{key}", inner)
    elif isinstance(value, list | tuple):
        if value and SCALARS.issuperset(map(type, value)):
            flat.setdefault(path, []).extend(value)
        else:
            for inner in value:
                _gather(flat, path, inner)
    elif value is not None:
        flat.setdefault(path, []).append(value)


def values(source: Source, path: str) -> list[Scalar]:
    """The values at one path, as `flatten` would list them."""
    if "." in path:
        return flatten(source).get(path, [])
    value: Any = source.get(path)
    if type(value) in SCALARS:
        return [value]
    return [] if value is None else flatten({path: value}).get(path, [])


def covers(patterns: Sequence[str], path: str) -> bool:
    """Whether a pattern names this path or an object above it. `*` stands for any text."""
    return any(
        path == pattern or path.startswith(f"{pattern}.") or ("*" in pattern and fits(pattern, path))
        for pattern in patterns
    )


def fits(pattern: str, path: str) -> bool:
    """`fnmatch` would compile every pattern that a caller sends, and keep 32,768 of them in memory."""
    if "*" not in pattern:
        return pattern == path
    first, *middle, last = pattern.split("*")
    at = len(first)
    for part in middle:
        if (at := path.find(part, at)) < 0:
            return False
        at += len(part)
    return path.startswith(first) and path.endswith(last, at)


def project(source: Source, includes: Sequence[str] | None, excludes: Sequence[str] = ()) -> Source:
    """The part of a document that `includes` covers (None covers all) and `excludes` does not."""
    if includes is None and not excludes:
        return source
    return _project(source, "", includes, excludes)


def _project(source: Source, prefix: str, includes: Sequence[str] | None, excludes: Sequence[str]) -> Source:
    kept = {}
    for key, value in source.items():
        path = prefix + key
        if covers(excludes, path):
            continue
        whole = includes is None or covers(includes, path)
        part = _project_inside(value, f"{path}.", None if whole else includes, excludes)
        if whole or part:
            kept[key] = part
    return kept


def _project_inside(value: Any, prefix: str, includes: Sequence[str] | None, excludes: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return _project(value, prefix, includes, excludes)
    if isinstance(value, list):
        parts = [_project_inside(inner, prefix, includes, excludes) for inner in value]
        return parts if includes is None else [part for part in parts if part]
    return value if includes is None else None
