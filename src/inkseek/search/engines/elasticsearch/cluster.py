"""Requests to the search servers: who they are, how long to wait, and what a failure means."""

import logging
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from elastic_transport import (
    ConnectionTimeout,
    HttpHeaders,
    JsonSerializer,
    NodeConfig,
    Transport,
    TransportError,
)
from elastic_transport.client_utils import url_to_node_config

from inkseek.breaker import Breaker
from inkseek.errors import BadInput, Conflict, IndexNotReady, InkseekError, Unavailable
from inkseek.search.certificates import tls_context
from inkseek.settings import Settings

SUPPORTED = {"Elasticsearch": (8, 9), "OpenSearch": (2, 3)}
NAME = "The search server (see search_url)"
JSON, NDJSON = "application/json", "application/x-ndjson"
GZIP = b"\x1f\x8b"  # how a compressed body begins, and no JSON does

PING_SECONDS = 1.0
USUAL_SECONDS = 1.5  # after which a read checks that the server is alive, before it waits on
LONGEST_SECONDS = 60.0

# It logs a traceback for every failed attempt; we report the outcome.
logging.getLogger("elastic_transport").setLevel(logging.ERROR)


class Product(NamedTuple):
    name: str
    version: str

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])


class Busy(Unavailable):
    """The server is there, but asks us to come back later."""


class NoShard(Busy):
    """The server is there, but a part of the index is not."""


class Oversized(Unavailable):
    """The server, or a proxy before it, takes no request of this size."""


class Cluster:
    def __init__(self, settings: Settings) -> None:
        nodes = [_node(url, settings) for url in dict.fromkeys(settings.search_url.replace(",", " ").split())]
        self._transport = Transport(
            nodes,
            serializers={JSON: _FastJson(), NDJSON: _FastJson()},  # each sends bytes as they are
            max_retries=len(nodes),  # each other node, and once more for a connection that went stale
            retry_on_status=(502, 503, 504),
            meta_header=False,
        )
        self._certificate_advice = (
            "Its certificate must be in date, name this host, and come from the CA in search_ca_file"
            if settings.search_ca_file
            else "For a private CA, set search_ca_file"
        )
        self._several = len(nodes) > 1
        self._breaker = Breaker(self._ping, wait=0.1)

    @cached_property
    def product(self) -> Product:
        """Raises BadInput for a server that we cannot work with."""
        about = self._read("/", None)
        version = about.get("version") if isinstance(about, dict) else None
        if not isinstance(version, dict) or "number" not in version:
            raise BadInput("search_url leads to something that is neither Elasticsearch nor OpenSearch.")
        name = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        if version.get("build_flavor") == "serverless":
            raise BadInput(
                "search_url leads to Elastic Serverless, which refuses Inkseek's index settings. "
                "Use a hosted or self-managed Elasticsearch, or OpenSearch."
            )
        product = Product(name, version["number"])
        if product.major not in SUPPORTED[name]:
            usable = ", or ".join(f"{name} {old} or {new}" for name, (old, new) in SUPPORTED.items())
            raise BadInput(f"search_url leads to {name} {product.version}. Inkseek needs {usable}.")
        return product

    def read(self, path: str, body: object = None, content_type: str = JSON) -> Any:
        _ = self.product
        return self._read(path, body, content_type)

    def write(self, method: str, path: str, body: object = None, content_type: str = JSON) -> Any:
        _ = self.product
        self._breaker.check()
        return self._patiently(method, path, body, content_type)

    def close(self) -> None:
        self._transport.close()

    def _read(self, path: str, body: object, content_type: str = JSON) -> Any:
        """A frozen server is told from a slow query within seconds, and only the query is waited for."""
        self._breaker.check()
        method = "GET" if body is None else "POST"
        try:
            return _content(*self._send(method, path, body, content_type, USUAL_SECONDS))
        except ConnectionTimeout:
            self._ping()
        except TransportError as error:
            raise self._down(error) from None
        return self._patiently(method, path, body, content_type)

    def _patiently(self, method: str, path: str, body: object, content_type: str) -> Any:
        try:
            return _content(*self._send(method, path, body, content_type, LONGEST_SECONDS))
        except TransportError as error:
            raise self._down(error) from None

    def _ping(self) -> None:
        try:
            self._send("GET", "/", None, JSON, PING_SECONDS, retry_on_timeout=self._several)
        except TransportError as error:
            raise self._down(error) from None

    def _send(
        self, method: str, path: str, body: object, content_type: str, seconds: float, **options: Any
    ) -> tuple[int, Any]:
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        headers = {"accept": JSON, "content-type": content_type}
        if content and content.startswith(GZIP):
            headers["content-encoding"] = "gzip"
        meta, reply = self._transport.perform_request(
            method, path, body=content, headers=headers, request_timeout=seconds, **options
        )
        return meta.status, reply

    def _down(self, error: TransportError) -> Unavailable:
        cause = str(error.message).rpartition(">: ")[2]  # without urllib3's name for the connection
        advice = "Start it, or correct search_url"
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            advice = self._certificate_advice
        return self._breaker.trip(f"{NAME} is unavailable: {cause.rstrip('.')}. {advice}.")


def failure(status: int, error: object) -> InkseekError:
    """What a refused request, or one refused item of a request, means to our caller."""
    while isinstance(error, dict) and (inner := error.get("caused_by") or error.get("root_cause")):
        error = inner[0] if isinstance(inner, list) else inner
    reason = f"{error.get('type')}: {error.get('reason')}" if isinstance(error, dict) else str(error)
    reason = " ".join(reason[:300].split())
    if status == 404:
        return IndexNotReady("The search index is being built. Try again in a moment.")
    if status == 409:
        return Conflict(reason)
    if status == 401:  # its reason may repeat the login
        return Unavailable(f"{NAME} refused the login in search_url or search_api_key.")
    if "determiniz" in reason.lower():
        return BadInput("The regular expression or wildcard pattern is too complex.")
    if status == 400 or "too_many_" in reason:
        return BadInput(f"The search server refused this: {reason}")
    kinds: dict[int, type[Unavailable]] = {413: Oversized, 429: Busy, 503: NoShard}
    return kinds.get(status, Unavailable)(f"{NAME} answered {status}: {reason}")


def _content(status: int, reply: Any) -> Any:
    if status >= 300:
        raise failure(status, reply.get("error", reply) if isinstance(reply, dict) else reply)
    return reply


def _node(url: str, settings: Settings) -> NodeConfig:
    try:
        node = url_to_node_config(url, use_default_ports_for_scheme=True)
    except ValueError:  # its message repeats the URL, password and all
        raise BadInput("search_url must look like https://user:password@host:9200") from None
    node.connections_per_node = 32
    if settings.search_api_key:
        node.headers = HttpHeaders({"authorization": f"ApiKey {settings.search_api_key}"})
    if settings.search_ca_file and node.scheme == "https":
        node.ssl_context = tls_context(settings)
    return node


class _FastJson(JsonSerializer):
    def json_loads(self, data: bytes) -> Any:
        return msgspec.json.decode(data)
