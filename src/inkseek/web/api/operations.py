"""The table of the API's operations. It routes requests, and the OpenAPI description is made from it."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Struct

from inkseek.app.work import Work

Handler = TypeVar("Handler", bound=Callable[..., Any])
Engine = Literal["search", "suggest"]


class Operation(Struct, frozen=True):
    """Its handler takes the call, the parameters and any id in the path. Its docstring is the summary.

    A handler whose time depends on what is asked returns `Work`, which is charged before it runs.
    """

    methods: Sequence[str]
    paths: Sequence[str]
    handler: Callable[..., Any]
    parameters: Any
    body: Any  # the type of its body, for the description
    reply: Any
    writes: bool
    engine: Engine | None  # the one that it waits for. Each has threads of its own


OPERATIONS: list[Operation] = []


def operation(
    methods: str, *paths: str, body: Any = None, writes: bool = False, engine: Engine | None = None
) -> Callable[[Handler], Handler]:
    def add(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        reply = get_args(hints["return"])[0] if get_origin(hints["return"]) is Work else hints["return"]
        OPERATIONS.append(
            Operation(methods.split(), paths, handler, hints["parameters"], body, reply, writes, engine)
        )
        return handler

    return add
