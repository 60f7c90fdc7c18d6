"""The table of the API's operations. It routes requests, and the OpenAPI description is made from it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, get_type_hints

from msgspec import Struct

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Operation(Struct, frozen=True):
    """Its handler takes the call, the parameters and any id in the path. Its docstring is the summary."""

    methods: Sequence[str]
    paths: Sequence[str]
    handler: Callable[..., Any]
    parameters: Any
    body: Any  # the type of its body, for the description
    reply: Any
    writes: bool


OPERATIONS: list[Operation] = []


def operation(
    methods: str, *paths: str, body: Any = None, writes: bool = False
) -> Callable[[Handler], Handler]:
    def add(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        OPERATIONS.append(
            Operation(methods.split(), paths, handler, hints["parameters"], body, hints["return"], writes)
        )
        return handler

    return add
