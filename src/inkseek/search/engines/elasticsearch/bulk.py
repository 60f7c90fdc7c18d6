"""Bulk writes, in which every item can fail by itself."""

import gzip
import hashlib
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import msgspec

from inkseek.errors import Unavailable
from inkseek.schema.definition import Change, Definition
from inkseek.search.engines.elasticsearch.cluster import NDJSON, Busy, Cluster, Oversized, failure
from inkseek.search.engines.elasticsearch.mapping import DOCUMENT, field
from inkseek.search.row_builder import RowBuilder

REQUEST_BYTES = 4 * 1024 * 1024
ID_BYTES = 500  # the server takes 512
PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4)
# A missing alias must be an error. Otherwise the server would create an empty index of that name.
OPTIONS = "require_alias=true&filter_path=errors,items.*.status,items.*.error"
OUTDATED = 409  # a later write of that document is there already

_encode = msgspec.json.encode


def write(cluster: Cluster, alias: str, definition: Definition, changes: Iterable[Change], at: int) -> None:
    """Write the changes in order and make them visible. One request is sent while the next is prepared."""
    with ThreadPoolExecutor(1) as sender:
        sent: Future[None] | None = None
        for actions in _requests(_actions(definition, changes, at)):
            if sent:
                sent.result()
            sent = sender.submit(_send, cluster, alias, actions)
        if sent:
            sent.result()
            cluster.write("POST", f"/{alias}/_refresh")


def _actions(definition: Definition, changes: Iterable[Change], position: int) -> Iterator[bytes]:
    rows = RowBuilder(definition)
    for id, source in changes:
        # The log position is the version, so an indexer that was replaced while it hung can undo nothing.
        target = {"_id": _server_id(id), "version": position, "version_type": "external_gte"}
        if source is None:
            yield _encode({"delete": target}) + b"\n"
        else:
            row: dict[str, object] = {
                field(column): values for column, values in rows.row(id, source).items()
            }
            row[DOCUMENT] = _encode((id, source)).decode()
            yield b"%b\n%b\n" % (_encode({"index": target}), _encode(row))


def _server_id(id: str) -> str:
    raw = id.encode()
    return f"={id}" if len(raw) <= ID_BYTES else f"#{hashlib.sha256(raw).hexdigest()}"


def _requests(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    request: list[bytes] = []
    size = 0
    for action in actions:
        if request and size + len(action) > REQUEST_BYTES:
            yield request
            request, size = [], 0
        request.append(action)
        size += len(action)
    if request:
        yield request


def _send(cluster: Cluster, alias: str, actions: list[bytes]) -> None:
    """A request that is too large is halved. One document alone is compressed, which its tokens do well."""
    with suppress(Oversized):
        return _post(cluster, alias, actions)
    if half := len(actions) // 2:
        _send(cluster, alias, actions[:half])
        return _send(cluster, alias, actions[half:])
    try:
        return _post(cluster, alias, actions, gzip.compress)
    except Oversized:
        id = msgspec.json.decode(actions[0].partition(b"\n")[0]).popitem()[1]["_id"].removeprefix("=")
        raise Unavailable(
            f"The search server refuses the {len(actions[0]):,} bytes that document {id[:80]!r} makes. "
            "Shorten or delete it, or raise http.max_content_length and the limit of any proxy."
        ) from None


def _post(cluster: Cluster, alias: str, actions: list[bytes], pack: Callable[[bytes], bytes] = bytes) -> None:
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            reply = cluster.write("POST", f"/{alias}/_bulk?{OPTIONS}", pack(b"".join(actions)), NDJSON)
        except Busy as error:
            busy = error
            continue
        if not reply["errors"]:
            return
        again = []
        for action, item in zip(actions, reply["items"], strict=True):
            (result,) = item.values()
            if "error" in result and result["status"] != OUTDATED:
                refusal = failure(result["status"], result["error"])
                if not isinstance(refusal, Busy):
                    raise refusal
                again.append(action)
                busy = refusal
        if not again:
            return
        actions = again
    raise busy
