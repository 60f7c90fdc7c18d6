"""Sends a whole reply, and words the server's own refusals."""

import logging

from granian.rsgi import Scope

from inkseek.errors import InkseekError
from inkseek.web.api.calls import PLAIN, Reply, failure
from inkseek.web.monitoring.latencies import Route
from inkseek.web.server.bodies import Connection

CLOSE = ("connection", "close")

logger = logging.getLogger(__name__)


def send(connection: Connection, reply: Reply, route: Route = Route.OTHER) -> Route:
    """Gives the route that its time is recorded under."""
    connection.write_bytes(*reply)
    return route if reply[0] < 500 else Route.FAILED


def refusal(scope: Scope, error: BaseException, *more: tuple[str, str]) -> Reply:
    if not isinstance(error, InkseekError):
        logger.error("Cannot answer %s %r", scope.method, scope.path, exc_info=error)
        error = InkseekError("Something went wrong. The server's log says what.")
    if "text/html" in scope.headers.get("accept", "") and not scope.path.startswith("/api/"):
        return error.status, [("content-type", "text/plain; charset=utf-8"), *more], f"{error}\n".encode()
    return failure(error, [*PLAIN, *more])
