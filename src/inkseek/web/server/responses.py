"""Sends a whole reply, and words the server's own refusals."""

from inkseek.web.api.replies import Reply, explained, failure
from inkseek.web.api.requests import Request
from inkseek.web.monitoring.latencies import Route
from inkseek.web.server.bodies import Connection

CLOSE = ("connection", "close")


def send(connection: Connection, reply: Reply, route: Route = Route.OTHER) -> Route:
    """Gives the route that its time is recorded under."""
    connection.write_bytes(*reply)
    return route if reply[0] < 500 else Route.FAILED


def refusal(request: Request, error: BaseException, *more: tuple[str, str]) -> Reply:
    if "text/html" in (request.headers.get("accept") or "") and not request.path.startswith("/api/"):
        error = explained(request, error)
        return error.status, [("content-type", "text/plain; charset=utf-8"), *more], f"{error}\n".encode()
    status, headers, body = failure(request, error)
    return status, [*headers, *more], body
