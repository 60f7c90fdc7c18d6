"""Every match, in the order of ids. A cursor holds the whole request, so the server keeps nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from math import ceil

import msgspec
from msgspec import Struct

from inkseek import limits
from inkseek.app.collection_reader import CollectionReader
from inkseek.app.work import Work
from inkseek.collections.actions import Action
from inkseek.errors import BadInput
from inkseek.search.columns import ID
from inkseek.search.cost import Output
from inkseek.search.query import Range
from inkseek.search.results import Results
from inkseek.search.typed import Typed
from inkseek.web.api.algolia.filters import filters_of
from inkseek.web.api.algolia.parameters import GROUPS, Search, read_search
from inkseek.web.api.algolia.protocol import ClientParameters, Json, as_object, task
from inkseek.web.api.calls import Call
from inkseek.web.api.documents import WAIT_SECONDS
from inkseek.web.api.operations import operation

DELETING = ("filters", *GROUPS)


class Cursor(Struct, array_like=True):
    request: Json
    after: str | None = None  # the last id that was given
    given: int = 0


@operation("POST", "/1/indexes/<collection>/browse", body=Json | None, engine="search")
def algolia_browse(call: Call, parameters: ClientParameters) -> Work[Json]:
    """Give a page of all matching documents, and a cursor for the next, in Algolia's protocol."""
    cursor = _read_cursor(call.json() or {})
    search = read_search({"hitsPerPage": limits.PLAIN_HITS} | cursor.request | {"indexName": call.name})
    if search.start or not search.size:
        raise BadInput("Browsing takes a cursor, not a page or offset, and a hitsPerPage of at least 1")

    def reply(results: Results) -> Json:
        hits, total = results.hits, cursor.given + results.total
        page = {
            "hits": [as_object(hit.id, hit.source or {}, search.attributes_to_retrieve) for hit in hits],
            "nbHits": total,
            "page": cursor.given // search.size,
            "nbPages": ceil(total / search.size),
            "hitsPerPage": search.size,
            "query": search.query,
        }
        if hits and results.total > len(hits):
            following = Cursor(cursor.request, hits[-1].id, cursor.given + len(hits))
            page["cursor"] = urlsafe_b64encode(msgspec.json.encode(following)).decode()
        return page

    return _page(call.reader(), search, cursor.after).then(reply)


@operation("POST", "/1/indexes/<collection>/deleteByQuery", body=Json, writes=True)
def algolia_delete_by(call: Call, parameters: ClientParameters) -> Json:
    """Delete the documents that pass a filter, in Algolia's protocol."""
    body, collection = call.required_json(), call.writer()
    for name in body.keys() - DELETING:
        raise BadInput(f"Deleting takes {', '.join(DELETING)}, not {name[:80]}")
    search = read_search(body | {"indexName": call.name, "hitsPerPage": limits.PLAIN_HITS})
    collection.wait(WAIT_SECONDS)
    if not filters_of(collection.definition, search):
        raise BadInput("Deleting needs a filter. To delete every object, clear the index.")
    after = None
    while hits := _page(collection, search, after).run().hits:
        collection.write([Action("delete", hit.id) for hit in hits])
        after = hits[-1].id
    return task(call)


def _page(reader: CollectionReader, search: Search, after: str | None) -> Work[Results]:
    rest = [] if after is None else [Range(ID, after, include_low=False)]
    typed = Typed(
        search.query,
        size=search.size,
        filters=[*filters_of(reader.definition, search), *rest],
        sort=[("_id", "asc")],
        distinct="",
        semantic=0,
        highlight=None,
        partial=False,
    )
    return reader.prepare_find(typed, Output(search.attributes_to_retrieve))


def _read_cursor(body: Json) -> Cursor:
    if not (text := body.get("cursor")):
        return Cursor(body)
    try:
        cursor = msgspec.json.decode(urlsafe_b64decode(text), type=Cursor)
        if len(cursor.after or "") <= limits.ID_CHARS and 0 <= cursor.given < 2**53:
            return cursor
    except (ValueError, TypeError, RecursionError):
        pass
    raise BadInput("This cursor is not one that browsing gave")
