"""Finds a request's operation in the table."""

from collections.abc import Iterable
from functools import lru_cache

from werkzeug.exceptions import MethodNotAllowed
from werkzeug.exceptions import NotFound as NoRoute
from werkzeug.routing import BaseConverter, Map, Rule

from inkseek.errors import BadInput, InkseekError, NotFound
from inkseek.web.api import algolia, bulk, collections, documents, elastic, keys, openapi, search  # noqa: F401 (they fill the table)
from inkseek.web.api.operations import OPERATIONS, Operation

LONGEST_REMEMBERED_PATH = 100


class WrongMethod(InkseekError):
    status = 405
    type = "method_not_allowed"

    def __init__(self, message: str, allowed: Iterable[str]) -> None:
        super().__init__(message)
        self.allowed = ", ".join(sorted(allowed))


class NameConverter(BaseConverter):
    """Names that begin with an underscore are the API's own."""

    regex = "[^_/][^/]*"
    part_isolating = True


class Anything(BaseConverter):
    """Slashes and line breaks included, since an id may hold them."""

    regex = r"[\s\S]+"
    part_isolating = False


ROUTES = Map(
    [
        Rule(path, methods=each.methods, endpoint=number)
        for number, each in enumerate(OPERATIONS)
        for path in each.paths
    ],
    converters={"default": NameConverter, "path": Anything},
    strict_slashes=False,
    merge_slashes=False,
).bind("")


def route(method: str, path: str) -> tuple[Operation, str, dict[str, str]]:
    """The operation, the collection's name, and the other parts of the path."""
    return (_remembered if len(path) < LONGEST_REMEMBERED_PATH else _route)(method, path)


def _route(method: str, path: str) -> tuple[Operation, str, dict[str, str]]:
    try:
        number, arguments = ROUTES.match(path.removeprefix("/api"), method)
    except MethodNotAllowed as error:
        raise WrongMethod(f"{path[:200]} does not take {method[:20]}", error.valid_methods or ()) from None
    except NoRoute:
        for part in path.split("/"):
            if part.startswith("_"):
                raise BadInput(f"[{part[:80]}] is not supported here. See /api/openapi.json") from None
        raise NotFound(f"The API has no address {path[:200]}. See /api/openapi.json") from None
    others = dict(arguments)
    return OPERATIONS[number], others.pop("collection", ""), others


_remembered = lru_cache(maxsize=256)(_route)
