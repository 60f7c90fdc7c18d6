"""The query tree in Elasticsearch's query language."""

from collections.abc import Sequence
from typing import Any

from inkseek.search import query as q
from inkseek.search.columns import Kind, kind_of
from inkseek.search.engines.elasticsearch.mapping import field

Clause = dict[str, Any]

BEGINNING_CHARS = 12  # a pattern for more letters would be too complex for the server
MOST_EXPANSIONS = 16_384  # of a phrase's last word: as many as tantivy takes


def compile_query(query: q.Query, bm25: float, boost: float = 1.0) -> Clause:
    """`bm25` brings this server's text scores to the scale that ranking expects of every engine."""

    def each(queries: Sequence[q.Query]) -> list[Clause]:
        return [compile_query(child, bm25) for child in queries]

    def leaf(name: str, column: q.Column, **options: Any) -> Clause:
        return {name: {field(column): {"boost": boost} | options}}

    def constant(clause: Clause, score: float = 1.0) -> Clause:
        return {"constant_score": {"filter": clause, "boost": boost * score}}

    match query:
        case q.Everything() | q.Bool((), (), (), (), 0):
            return {"match_all": {"boost": boost}}
        case q.Nothing():
            return {"match_none": {}}
        case q.Term(column, value) if kind_of(column) is Kind.TOKENS:
            return leaf("term", column, value=value, boost=boost * bm25)
        case q.Term(column, value):
            return constant({"term": {field(column): value}})
        case q.Terms(column, values):
            return {"terms": {field(column): list(values), "boost": boost}}
        case q.Phrase(column, tokens, slop):
            return leaf("match_phrase", column, query=" ".join(tokens), slop=slop, boost=boost * bm25)
        case q.PhrasePrefix(column, tokens, text, others, slop):
            options = {"query": " ".join([*tokens, text]), "slop": slop, "max_expansions": MOST_EXPANSIONS}
            begun = leaf("match_phrase_prefix", column, **options, boost=bm25)
            whole = each([q.Phrase(column, [*tokens, last], slop) for last in others])
            return {"dis_max": {"queries": [begun, *whole], "boost": boost}}
        case q.Prefix(column, text, itself=False) if text.isalnum():
            return leaf("range", column, gt=text, lte=text + q.LAST_CHARACTER)
        case q.Prefix(column, text):
            return leaf("prefix", column, value=text)
        case q.Regexp(column, pattern):
            return leaf("regexp", column, value=pattern, flags="NONE")
        case q.Fuzzy(column, text, distance, prefix=True):
            return leaf(
                "regexp", column, value=_beginnings_near(text[:BEGINNING_CHARS], distance), flags="NONE"
            )
        case q.Fuzzy(column, text, distance, swaps):
            # The default rewrite keeps only the fifty nearest terms.
            edits = {"fuzziness": distance, "transpositions": swaps, "rewrite": "constant_score"}
            return leaf("fuzzy", column, value=text, **edits)
        case q.Range(column, low, high, include_low, include_high):
            bounds = {"gte" if include_low else "gt": low, "lte" if include_high else "lt": high}
            return leaf("range", column, **{name: at for name, at in bounds.items() if at is not None})
        case q.Exists(column):
            return {"exists": {"field": field(column), "boost": boost}}
        case q.Circle(column, centre, metres):
            circle = {field(column): centre, "distance": f"{metres:f}m", "ignore_unmapped": True}
            return constant({"geo_distance": circle})
        case q.Box(column, south, west, north, east):
            edges = {"top": north, "left": west, "bottom": south, "right": east}
            return constant({"geo_bounding_box": {field(column): edges, "ignore_unmapped": True}})
        case q.Bool(should=should, minimum=minimum) if minimum > len(should):
            return {"match_none": {}}
        case q.Bool():
            parts = {name: getattr(query, name) for name in ("must", "should", "filter", "must_not")}
            clauses = {name: each(queries) for name, queries in parts.items() if queries}
            wanted = {"minimum_should_match": query.minimum} if query.minimum else {}
            return {"bool": clauses | wanted | {"boost": boost}}
        case q.Best(queries, tie_breaker):
            if not queries:
                return {"match_none": {}}
            return {"dis_max": {"queries": each(queries), "tie_breaker": tie_breaker, "boost": boost}}
        case q.Boost(inner, factor):
            return compile_query(inner, bm25, boost * factor)
        case q.Constant(inner, score):
            return constant(compile_query(inner, bm25), score)
    raise TypeError(f"Not part of the query tree: {query!r}")


def _beginnings_near(word: str, distance: int) -> str:
    """The server's fuzzy query matches only whole terms, so this is a pattern for their beginnings."""
    letters = [letter if letter.isalnum() else f"\\{letter}" for letter in word]
    if distance == 1:
        return f"{_with_a_slip(letters)}.*"
    # Two slips are one in each half, or they leave a half as it is.
    half = len(letters) // 2
    head, tail = letters[:half], letters[half:]
    first, second = "".join(head), "".join(tail)
    return f"({_with_a_slip(head)}{_with_a_slip(tail)}|{first}|.{{{half - 2},{half + 2}}}{second}).*"


def _with_a_slip(letters: list[str]) -> str:
    slips = set()
    for at, letter in enumerate(letters):
        head, tail = "".join(letters[:at]), letters[at + 1 :]
        rest, swapped = "".join(tail), "".join([*tail[:1], letter, *tail[1:]])
        slips |= {f"{head}.?{rest}", f"{head}.{letter}{rest}", head + swapped}
    return f"({'|'.join(sorted(slips))})"
