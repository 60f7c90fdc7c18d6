"""What the operations of Algolia's protocol share."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar, TypeVar

import msgspec

from inkseek.errors import BadInput
from inkseek.schema.definition import Source
from inkseek.schema.paths import project
from inkseek.web.api.calls import Call
from inkseek.web.api.requests import Parameters

Json = dict[str, Any]
T = TypeVar("T")


class ClientParameters(Parameters):
    """The clients put their key, name and version in the query string."""

    refuses_others: ClassVar[bool] = False


def read_body(call: Call, kind: type[T]) -> T:
    try:
        return msgspec.convert(call.required_json(), kind)
    except msgspec.ValidationError as error:
        raise BadInput(f"Inkseek cannot take this request: {error}") from None


def as_object(id: str, source: Source, attributes: Sequence[str] | None) -> Json:
    """A minus leaves an attribute out, as in `["*", "-notes"]`."""
    left_out = [name[1:] for name in attributes if name.startswith("-")] if attributes else ()
    return {**project(source, attributes, left_out), "objectID": id}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def task(call: Call, moment: str = "updatedAt") -> Json:
    """The reply to a write, which is durable by now. Its task is the indexing of the change log so far."""
    return {"taskID": call.inkseek.store.position(), moment: now()}
