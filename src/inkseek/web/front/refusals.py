"""The front's own replies to what it cannot pass on."""

import logging

from granian.rsgi import Scope

from inkseek.errors import InkseekError
from inkseek.web.api.calls import PLAIN, Reply, failure

CLOSE = ("connection", "close")

logger = logging.getLogger(__name__)


def refusal(scope: Scope, error: BaseException, *more: tuple[str, str]) -> Reply:
    if not isinstance(error, InkseekError):
        logger.error("Cannot answer %s %r", scope.method, scope.path, exc_info=error)
        error = InkseekError("Something went wrong. The server's log says what.")
    if "text/html" in scope.headers.get("accept", "") and not scope.path.startswith("/api/"):
        return error.status, [("content-type", "text/plain; charset=utf-8"), *more], f"{error}\n".encode()
    return failure(error, [*PLAIN, *more])
