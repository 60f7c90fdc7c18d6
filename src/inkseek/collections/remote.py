"""Reads every document of someone's Elasticsearch (6 to 9) or OpenSearch index, and changes nothing there."""

import os
import ssl
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec
import urllib3

from inkseek.errors import BadInput, InkseekError, Unavailable
from inkseek.schema.definition import Document, FieldType
from inkseek.schema.mappings import TYPES
from inkseek.search.certificates import tls_context
from inkseek.settings import Settings

PAGE_SIZE = 500
KEEP_ALIVE = "10m"
KEY_VARIABLE = "SOURCE_API_KEY"  # not an option, which other users of the machine could read


class RemoteIndex:
    """An index or alias by its URL: `http[s]://[user:password@]host:port[/prefix]/index`."""

    def __init__(self, url: str, settings: Settings) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except ValueError:  # its message repeats the URL, password and all
            raise BadInput(
                "That is not a valid URL. Percent-encode any / ? # or @ in its password."
            ) from None
        prefix, _, self._index = (parts.path or "").rstrip("/").removesuffix("/_search").rpartition("/")
        self._server = f"{parts.scheme}://{parts.netloc}{prefix}"
        self.address = f"{self._server}/{self._index}"  # safe to show: it has no password
        if not self._index or parts.query:
            raise BadInput(f"End the URL with the name of an index, as in {self._server}/my-index")
        login = parts.auth and unquote(parts.auth)
        headers = urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8", accept_encoding=True)
        if not login and (key := _api_key(parts, settings)):
            headers["authorization"] = f"ApiKey {key}"
        # A scroll moves on with each request, so only one that never reached the server is repeated.
        retries = urllib3.Retry(connect=2, read=False, other=0, redirect=False, backoff_factor=0.3)
        self._http = urllib3.PoolManager(
            headers=headers | {"Content-Type": "application/json"},
            retries=retries,
            ssl_context=_trusted(settings) if parts.scheme == "https" else None,
            timeout=urllib3.Timeout(connect=10, read=120),
        )

    def fields(self) -> dict[str, str]:
        """The server's own type for each mapped field, by dotted path."""
        return {path: field.get("type", "object") for path, field in self._mapped()}

    def aliases(self) -> dict[str, set[str]]:
        """The fields that each alias field stands for. Documents hold only those, and never the alias."""
        found = defaultdict(set)
        for path, field in self._mapped():
            if field.get("type") == "alias":
                found[path].add(field["path"])
        return found

    def types(self) -> dict[str, FieldType]:
        """The fields whose types carry over. Dates are left to inference, since their formats are many."""
        return {path: TYPES[name] for path, name in self.fields().items() if name in TYPES and name != "date"}

    def count(self) -> int:
        return int(self._ask("GET", f"/{self._index}/_count")["count"])

    def documents(self) -> Iterator[Document]:
        """Every document as of the first request, by the one paging API that all versions share."""
        first = {"size": PAGE_SIZE, "sort": ["_doc"]}
        page = self._ask("POST", f"/{self._index}/_search?scroll={KEEP_ALIVE}", first)
        scroll = page.get("_scroll_id")
        try:
            while hits := self._hits(page):
                for hit in hits:
                    if "_source" not in hit:
                        raise BadInput(f"{self.address} does not keep its documents' _source.")
                    yield hit["_id"], hit["_source"]
                page = self._ask("POST", "/_search/scroll", {"scroll": KEEP_ALIVE, "scroll_id": scroll})
                scroll = page.get("_scroll_id", scroll)
        finally:
            with suppress(InkseekError):  # the scroll would expire by itself
                self._ask("DELETE", "/_search/scroll", {"scroll_id": [scroll]})

    def _mapped(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for index in self._ask("GET", f"/{self._index}/_mapping").values():
            mappings = index.get("mappings", {})
            # Version 6 keeps the properties under the name of a document type.
            for mapping in [mappings] if "properties" in mappings else mappings.values():
                if isinstance(mapping, dict):
                    yield from mapped_fields(mapping)

    def _hits(self, page: dict[str, Any]) -> list[dict[str, Any]]:
        shards = page.get("_shards", {})
        if page.get("timed_out") or shards.get("successful", 0) < shards.get("total", 0):
            raise Unavailable(f"Only some shards of {self.address} answered. Try again when it is healthy.")
        if "hits" not in page:
            raise self._stranger()
        return list(page["hits"]["hits"])

    def _ask(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        try:
            reply = self._http.request(method, self._server + path, json=body, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            reason = getattr(error, "reason", error)
            advice = (
                ". For a private CA, set search_ca_file."
                if "CERTIFICATE_VERIFY_FAILED" in str(reason)
                else ""
            )
            raise Unavailable(f"Cannot read {self.address}: {reason}{advice}") from None
        if reply.status in (401, 403):
            raise BadInput(
                f"{self.address} refused the login. Give it as https://user:password@host/index, "
                f"or put an API key in the environment variable {KEY_VARIABLE}."
            )
        if reply.status != 200:
            detail = " ".join(reply.data[:300].decode(errors="replace").split())
            raise BadInput(f"{self.address} answered {reply.status}: {detail}")
        try:
            return msgspec.json.decode(reply.data, type=dict[str, Any])
        except ValueError:
            raise self._stranger() from None

    def _stranger(self) -> BadInput:
        return BadInput(f"{self.address} does not answer as an Elasticsearch or OpenSearch index does.")


def mapped_fields(mapping: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for name, field in mapping.get("properties", {}).items():
        if "properties" in field:
            yield from mapped_fields(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def _api_key(url: urllib3.util.Url, settings: Settings) -> str:
    """The site's own key is sent to the site's own search server, and to no other."""
    if key := os.environ.get(KEY_VARIABLE):
        return key
    servers = [urllib3.util.parse_url(each) for each in settings.search_url.replace(",", " ").split()]
    is_own = any((server.scheme, server.netloc) == (url.scheme, url.netloc) for server in servers)
    return settings.search_api_key if is_own or not servers else ""


def _trusted(settings: Settings) -> ssl.SSLContext:
    """The usual authorities, and the private one of `search_ca_file`."""
    context = tls_context(settings)
    context.load_default_certs()
    return context
