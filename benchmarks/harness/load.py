"""A list of HTTP requests, sent by wrk for speed or one by one for a look at the replies."""

import gzip
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

from benchmarks.harness.processes import CLIENT_CORE, on_core

# A browser's, so that replies are compressed and views are counted.
HEADERS = {
    "Accept-Encoding": "gzip",
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
}
CHECKED = 20

Request = str | tuple[str, object]  # a path to get, or a path and what to post: bytes, or a value for JSON


@dataclass(frozen=True)
class Timing:
    rate: float  # requests a second
    p50: float  # milliseconds
    p99: float


@dataclass
class Load:
    url: str
    requests: Sequence[Request]
    _: KW_ONLY
    expect: bytes = b""  # what every reply must hold
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    jit: bool = False  # the server gets faster with use, and is timed once that has ended
    seconds: int = 1  # of a round
    _sent: int = field(default=0, init=False)

    def replies(self, requests: Sequence[Request]) -> Iterator[tuple[bytes, float]]:
        """Each checked reply, unpacked, with the seconds that it took."""
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            for method, path, body, headers in map(self._parts, requests):
                started = time.perf_counter()
                connection.request(method, path, body or None, headers)
                response = connection.getresponse()
                content = response.read()
                seconds = time.perf_counter() - started
                if response.getheader("Content-Encoding") == "gzip":
                    content = gzip.decompress(content)
                if response.status != self.status or self.expect not in content:
                    raise RuntimeError(f"{self.url}{path} answered {response.status}: {content[:500]!r}")
                yield content, seconds

    def check(self) -> None:
        """wrk takes a redirect or an empty page for a success, so look at some replies first."""
        for _ in self.replies(self.requests[:: len(self.requests) // CHECKED or 1]):
            pass

    def once(self) -> Timing:
        times = sorted(seconds for _, seconds in self.replies(self.requests))
        p99 = times[len(times) * 99 // 100]
        return Timing(len(times) / sum(times), statistics.median(times) * 1000, p99 * 1000)

    def wrk(self, seconds: int, connections: int) -> Timing:
        """One round, which goes on in the list from where the last one ended."""
        with tempfile.NamedTemporaryFile() as file:
            file.writelines(b"%d\n%b" % (len(raw), raw) for raw in map(self._raw, self.requests))
            file.flush()
            script = Path(__file__).with_name("wrk.lua")
            options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", script]
            command = on_core(CLIENT_CORE, ["wrk", *options, self.url, "--", file.name, self._sent])
            result = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
        refusals = result["count"] if self.status >= 400 else 0
        if (
            result["lost"] or result["refused"] != refusals or not (result["count"] or self.jit)
        ):  # a cold JVM can stall
            raise RuntimeError(f"{self.url} failed under load, on requests like {self.requests[0]}: {result}")
        self._sent += result["count"]
        return Timing(result["count"] / result["seconds"], result["p50"], result["p99"])

    def _parts(self, request: Request) -> tuple[str, str, bytes, dict[str, str]]:
        path, body = (request, None) if isinstance(request, str) else request
        path = quote(urlsplit(self.url).path + path, safe="%/?&=:,+*@!$'();~")
        if body is None:
            return "GET", path, b"", HEADERS | self.headers
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        described = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        return "POST", path, content, HEADERS | described | self.headers

    def _raw(self, request: Request) -> bytes:
        method, path, body, headers = self._parts(request)
        lines = [f"{method} {path} HTTP/1.1", f"Host: {urlsplit(self.url).netloc}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return "\r\n".join([*lines, "", ""]).encode() + body
