"""Algolia's partial update: an attribute is replaced whole, or changed by an operation such as Increment."""

from typing import Any

from inkseek.errors import BadInput, Conflict
from inkseek.schema.definition import Source

COUNTING = ("Increment", "Decrement", "IncrementFrom", "IncrementSet")
LISTING = ("Add", "AddUnique", "Remove")


class Outdated(Conflict):
    """The condition of an IncrementFrom or IncrementSet failed, so the whole update is passed over."""


def apply_changes(old: Source, changes: Source) -> Source:
    return old | {name: _changed(name, old.get(name), change) for name, change in changes.items()}


def _changed(name: str, old: Any, change: Any) -> Any:
    if not (isinstance(change, dict) and "_operation" in change):
        return change
    operation, value = change["_operation"], change.get("value")
    if operation in LISTING and value is not None:
        return _listed(operation, old if isinstance(old, list) else [] if old is None else [old], value)
    if operation not in COUNTING or value is None:
        raise BadInput(f"{name!r} needs a value, and one of the operations {', '.join(COUNTING + LISTING)}")
    old = 0 if old is None else old
    if not {type(old), type(value)} <= {int, float}:
        raise BadInput(f"{operation} needs numbers, in its value and in {name!r}")
    return _counted(operation, old, value)


def _listed(operation: str, old: list[Any], value: Any) -> list[Any]:
    if operation == "Remove":
        return [each for each in old if each != value]
    return old if operation == "AddUnique" and value in old else [*old, value]


def _counted(operation: str, old: float, value: float) -> float:
    match operation:
        case "Increment":
            return old + value
        case "Decrement":
            return old - value
        case "IncrementFrom" if value == old:
            return old + 1
        case "IncrementSet" if value > old:
            return value
    raise Outdated("it has changed meanwhile")
