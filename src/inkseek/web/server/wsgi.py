"""Hands a request, with its body already read, to the Flask app in a thread."""

import sys
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import IO, Any

from flask import Flask
from granian.rsgi import Scope

from inkseek.web.server.bodies import CHUNK_BYTES, Connection, HeaderList, stream, unless_client_leaves
from inkseek.web.server.proxies import Caller
from inkseek.web.server.thread_pools import ThreadPool


def environ_of(scope: Scope, caller: Caller, body: IO[bytes], size: int) -> dict[str, Any]:
    environ: dict[str, Any] = {}
    for name, value in scope.headers.items():
        # A name with an underscore could pose as the one with a hyphen.
        if "_" not in name and name != "transfer-encoding":
            key = "HTTP_" + name.upper().replace("-", "_")
            separator = "; " if name == "cookie" else ", "
            environ[key] = environ[key] + separator + value if key in environ else value
    server_name, _, server_port = scope.server.rpartition(":")
    return environ | {
        "REQUEST_METHOD": scope.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(size),
        "HTTP_HOST": caller.host,
        "REMOTE_ADDR": caller.address,
        "SERVER_NAME": server_name,
        "SERVER_PORT": server_port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": caller.scheme,
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }


async def forward(
    flask_app: Flask, environ: dict[str, Any], connection: Connection, threads: ThreadPool
) -> int:
    """Send Flask's reply, and give its status."""
    call, client = _Call(), environ["REMOTE_ADDR"]
    beginning = threads.run(client, call.begin, flask_app, environ)
    # A write is carried out even if its client has gone.
    await (unless_client_leaves(connection, beginning) if environ["REQUEST_METHOD"] == "GET" else beginning)
    if call.finished and len(call.part) <= CHUNK_BYTES:
        connection.write_bytes(call.status, call.headers, call.part)
        return call.status

    async def parts() -> AsyncIterator[bytes]:
        yield call.part
        while not call.finished:
            await threads.run(client, call.read)
            yield call.part

    try:
        await stream(connection, call.status, call.headers, parts())
    finally:
        call.close()
    return call.status


class _Call:
    status: int
    headers: HeaderList
    part: bytes
    finished = False
    _body: Iterable[bytes]
    _rest: Iterator[bytes]

    def begin(self, flask_app: Flask, environ: dict[str, Any]) -> None:
        self._body = flask_app(environ, self._start_response)
        self._rest = iter(self._body)
        self.read()

    def read(self) -> None:
        """Put the body's next chunk, or a little more, in `part`."""
        pieces, size = [], 0
        for piece in self._rest:
            pieces.append(piece)
            if (size := size + len(piece)) > CHUNK_BYTES:
                break
        else:
            self.close()
        self.part = b"".join(pieces)

    def close(self) -> None:
        if not self.finished:
            self.finished = True
            getattr(self._body, "close", lambda: None)()

    def _start_response(
        self, status: str, headers: HeaderList, exc_info: Any = None
    ) -> Callable[[bytes], None]:
        self.status, self.headers = int(status[:3]), headers
        return _no_writing


def _no_writing(data: bytes) -> None:
    raise NotImplementedError("Return the body; WSGI's write() is not offered")
