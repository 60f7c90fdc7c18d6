"""One collection's index: the alias `namespace.uid`, over the index `namespace.uid.token`."""

import re
import secrets
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import length_hint
from time import monotonic
from typing import Any, Self

import msgspec

from inkseek.errors import IndexDamaged, IndexNotReady, InkseekError, Unavailable
from inkseek.schema.definition import Change, Definition, Document
from inkseek.search.columns import ID, has_list, rows_stay_valid
from inkseek.search.distinct import search_distinct
from inkseek.search.engine import BM25_K1, Found, Plan
from inkseek.search.engines.elasticsearch import bulk, mapping
from inkseek.search.engines.elasticsearch.cluster import NDJSON, Busy, Cluster, NoShard, failure
from inkseek.search.engines.elasticsearch.compiler import compile_query
from inkseek.search.engines.elasticsearch.searching import REPLY_PARTS, found_in, search_body
from inkseek.search.query import Bool, Column, Everything, Query, Term, Value
from inkseek.search.row_builder import FORMAT
from inkseek.settings import Settings

VALUES_AT_ONCE = 20_000
# Documents of a build. In one segment, a typed search takes the server a third less time.
MERGED_FROM = 10_000
REMEMBERED, REMEMBERED_FROM, REMEMBERED_SECONDS = 10_000, 100, 60  # terms, their documents, and how long
PROBE_SECONDS = 1  # between two questions of whether every shard answers
LOST_AFTER_SECONDS = 30  # a shard that is missing for less may only be on a node that restarts
GENERATION = re.compile(r"[^.]+\.(?P<uid>[^.]+)\.[0-9a-f]{12}")


class State(msgspec.Struct):
    """Kept in the index's own mapping, so that it is lost or restored together with the documents."""

    definition: Definition
    position: int
    format: int = FORMAT

    def as_mapping(self) -> dict[str, Any]:
        # As text, because the server does not keep the order of an object's keys.
        return {"_meta": {"inkseek": msgspec.json.encode(self).decode()}}


class ElasticsearchIndex:
    def __init__(self, cluster: Cluster, settings: Settings, uid: str) -> None:
        self._cluster, self._settings = cluster, settings
        self._alias = f"{settings.namespace}.{uid}"
        self._definition: Definition | None = None
        self._frequencies: dict[Query | None, int] = {}
        self._forget_at = self._probe_at = 0.0
        self._missing_since: float | None = None

    def position(self, definition: Definition) -> int | None:
        try:
            state = self._state()
            if not rows_stay_valid(state.definition, definition):
                return None
            if monotonic() >= self._probe_at:
                self.verify()
        except IndexDamaged:
            raise
        except IndexNotReady:
            return None
        return state.position

    def verify(self) -> None:
        """An index keeps its mapping, and so its position, when a shard is lost. Only a search tells."""
        try:
            self.search(Plan(Term(ID, ""), size=0))
        except NoShard as error:
            self._missing_since = self._missing_since or monotonic()
            if monotonic() - self._missing_since < LOST_AFTER_SECONDS:
                raise
            raise IndexDamaged(
                f"A shard of the search index is lost, so it is being rebuilt. {error}"
            ) from None
        self._probe_at, self._missing_since = monotonic() + PROBE_SECONDS, None

    def apply(self, definition: Definition, changes: Sequence[Change], position: int) -> None:
        if self._definition is None or self._definition.fields != definition.fields:
            self._put_mapping({"properties": mapping.properties(definition)})
        bulk.write(self._cluster, self._alias, definition, dict(changes).items(), position)
        self._put_mapping(State(definition, position).as_mapping())
        self._state()  # raises if the index was lost meanwhile

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int) -> None:
        self._delete(name for name, is_live in self._generations().items() if not is_live)
        name = f"{self._alias}.{secrets.token_hex(6)}"
        filling = f"{name}-filling"
        body = mapping.new_index(definition, self._settings)
        body["mappings"] |= State(definition, position).as_mapping()
        self._cluster.write("PUT", f"/{name}", body | {"aliases": {filling: {}}})
        try:
            bulk.write(self._cluster, filling, definition, documents, position)
        except BaseException:
            with suppress(InkseekError):  # else the next rebuild deletes it
                self._delete([name])
            raise
        replaced = [old for old, is_live in self._generations().items() if is_live]
        actions = [{"remove": {"index": old, "alias": self._alias}} for old in replaced]
        actions.append({"remove": {"index": name, "alias": filling}})
        actions.append({"add": {"index": name, "alias": self._alias}})
        self._cluster.write("POST", "/_aliases", {"actions": actions})
        # Not in that same request: searches would still be sent to an index whose shards are closing.
        self._delete(replaced)
        self._definition = definition
        if length_hint(documents) >= MERGED_FROM:
            with suppress(InkseekError):  # the server may be too old for this, or our user not allowed
                self._cluster.write(
                    "POST", f"/{name}/_forcemerge?max_num_segments=1&wait_for_completion=false"
                )

    def drop(self) -> None:
        self._definition = None
        self._delete(self._generations())

    def searcher(self) -> Self:
        return self

    def definition(self, current: Definition) -> Definition:
        """The server is asked only while the index is behind the collection's own definition."""
        known = self._definition
        if known and known.fields == current.fields and rows_stay_valid(known, current):
            return known
        return self._state().definition

    def search(self, plan: Plan) -> Found:
        if plan.distinct:
            return search_distinct(self, plan, plan.distinct)
        body = search_body(plan, self._bm25())
        # One query always goes to the same replicas, so that equal scores keep their order between pages.
        options = f"preference={zlib.crc32(msgspec.json.encode(body['query']))}&filter_path={REPLY_PARTS}"
        if self._settings.search_shards > 1:
            options += "&search_type=dfs_query_then_fetch"  # scores as if there were one shard
        return found_in(self._search(options, body), plan)

    def repeats(self, query: Query, column: Column, matches: int) -> dict[Value, int]:
        """The server's own count of different values is only an estimate, so it lists them."""
        size = min(matches + 1, VALUES_AT_ONCE)
        values = {"size": size, "sources": [{"value": {"terms": {"field": mapping.field(column)}}}]}
        single = compile_query(Bool(must=[query], must_not=[has_list(column)]), 1)
        body = {"query": single, "size": 0, "aggs": {"values": {"composite": values}}}
        found: dict[Value, int] = {}
        while True:
            buckets = self._search("filter_path=aggregations", body)["aggregations"]["values"]["buckets"]
            found |= {each["key"]["value"]: each["doc_count"] for each in buckets if each["doc_count"] > 1}
            if len(buckets) < size:
                return found
            values["after"] = buckets[-1]["key"]

    def _search(self, options: str, body: dict[str, Any]) -> Any:
        path = f"/{self._alias}/_search?allow_partial_search_results=false&{options}"
        try:
            return self._cluster.read(path, body)
        except (IndexNotReady, Busy):  # as when a rebuild has just replaced the index under this search
            return self._cluster.read(path, body)

    def count(self, queries: Sequence[Query]) -> list[int]:
        if not queries:
            return []
        bodies = (
            {"query": compile_query(query, 1), "size": 0, "track_total_hits": True} for query in queries
        )
        lines = b"".join(b"{}\n%b\n" % msgspec.json.encode(body) for body in bodies)
        try:
            return self._counts(lines)
        except (IndexNotReady, Busy):
            return self._counts(lines)

    def estimate(self, queries: Sequence[Query]) -> list[int]:
        """A large count changes slowly, so it is remembered for a while."""
        if monotonic() > self._forget_at or len(self._frequencies) > REMEMBERED:
            self._frequencies, self._forget_at = {}, monotonic() + REMEMBERED_SECONDS
        known = self._frequencies
        keys = [query if isinstance(query, Term | Everything) else None for query in queries]
        counts = [known.get(key, 0) for key in keys]
        asked = [at for at, count in enumerate(counts) if not count]
        for at, count in zip(asked, self.count([queries[at] for at in asked]), strict=True):
            counts[at] = count
            if keys[at] is not None and count >= REMEMBERED_FROM:
                known[keys[at]] = count
        return counts

    def lacks(self, term: Term) -> bool:
        return False

    def _counts(self, lines: bytes) -> list[int]:
        replies = self._cluster.read(f"/{self._alias}/_msearch", lines, NDJSON)["responses"]
        for reply in replies:
            if "error" in reply:
                raise failure(reply["status"], reply["error"])
            if reply["_shards"]["successful"] < reply["_shards"]["total"]:
                raise Busy("Only some shards of the search index answered.")
        return [reply["hits"]["total"]["value"] for reply in replies]

    def _bm25(self) -> float:
        """OpenSearch 3 left out the constant factor that the others, and tantivy, have in BM25."""
        product = self._cluster.product
        return 1 + BM25_K1 if product.name == "OpenSearch" and product.major >= 3 else 1

    def _state(self) -> State:
        reply = self._cluster.read(f"/{self._alias}/_mapping?filter_path=*.mappings._meta")
        if reply.pop(self._alias, None):
            # A bulk delete that finds no index creates an empty one under the alias's name.
            self._delete([self._alias])
        try:
            (index,) = reply.values()
            state = msgspec.json.decode(index["mappings"]["_meta"]["inkseek"], type=State)
        except (ValueError, KeyError):
            state = None
        if not state or state.format != FORMAT:
            raise IndexNotReady("The search index is being built anew. Try again in a moment.")
        self._definition = state.definition
        return state

    def _put_mapping(self, change: dict[str, Any]) -> None:
        if not self._cluster.write("PUT", f"/{self._alias}/_mapping", change)["acknowledged"]:
            raise Unavailable("The search server's nodes did not confirm a change in time.")

    def _generations(self) -> dict[str, bool]:
        """This collection's indexes, each with whether it is the live one."""
        return {
            name: self._alias in about["aliases"]
            for name, about in self._cluster.read(f"/{self._alias}*/_alias").items()
            if name == self._alias or (name.startswith(f"{self._alias}.") and GENERATION.fullmatch(name))
        }

    def _delete(self, names: Iterable[str]) -> None:
        for name in names:
            self._cluster.write("DELETE", f"/{name}?ignore_unavailable=true")
