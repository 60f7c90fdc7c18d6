"""The query tree in Elasticsearch's query language."""

from typing import Any

from inkseek.search import query as q
from inkseek.search.columns import Kind, kind_of
from inkseek.search.engines.elasticsearch.mapping import field

Clause = dict[str, Any]

BEGINNING_CHARS = 12  # a pattern for more letters would be too complex for the server
MOST_EXPANSIONS = 16_384  # of a phrase's last word: as many as tantivy takes


def compile_query(query: q.Query, bm25: float, boost: float = 1.0) -> Clause:
    """`bm25` brings this server's text scores to the scale that ranking expects of every engine."""
    match query:  # those that a typed search has many of come first
        case q.Constant(inner, score):
            return _constant(_filter(inner), boost * score)
        case q.Boost(inner, factor):
            return compile_query(inner, bm25, boost * factor)
        case q.Term(column, value) if kind_of(column) is Kind.TOKENS:
            return _leaf("term", column, value=value, boost=boost * bm25)
        case q.Bool(must, should, filters, must_not, minimum):
            if minimum > len(should):
                return {"match_none": {}}
            if not (must or should or filters or must_not):
                return {"match_all": {"boost": boost}}
            clauses = {
                "must": [compile_query(part, bm25) for part in must],
                "should": [compile_query(part, bm25) for part in should],
                "filter": list(map(_filter, filters)),
                "must_not": list(map(_filter, must_not)),
                "minimum_should_match": minimum,
            }
            return {"bool": {name: given for name, given in clauses.items() if given} | {"boost": boost}}
        case q.Best(queries, tie_breaker) if queries:
            options = [compile_query(part, bm25) for part in queries]
            return {"dis_max": {"queries": options, "tie_breaker": tie_breaker, "boost": boost}}
        case q.Phrase(column, tokens, slop):
            return _leaf("match_phrase", column, query=" ".join(tokens), slop=slop, boost=boost * bm25)
        case q.PhrasePrefix(column, tokens, text, others, slop):
            begun = {"query": " ".join([*tokens, text]), "slop": slop, "max_expansions": MOST_EXPANSIONS}
            options = [_leaf("match_phrase_prefix", column, **begun, boost=bm25)]
            options += [compile_query(q.Phrase(column, [*tokens, last], slop), bm25) for last in others]
            return {"dis_max": {"queries": options, "boost": boost}}
        case q.Everything():
            return {"match_all": {"boost": boost}}
        case q.Nothing() | q.Best():
            return {"match_none": {}}
    return _constant(_filter(query), boost)


def _filter(query: q.Query) -> Clause:
    """For the matches alone."""
    match query:
        case q.Term(column, value) | q.Terms(column, [value]):
            return {"term": {field(column): value}}
        case q.Terms(column, values):
            return {"terms": {field(column): list(values)}}
        case q.Prefix(column, text, itself=False) if text.isalnum():
            return _leaf("range", column, gt=text, lte=text + q.LAST_CHARACTER)
        case q.Prefix(column, text):
            return {"prefix": {field(column): text}}
        case q.Regexp(column, pattern):
            return _leaf("regexp", column, value=pattern, flags="NONE")
        case q.Fuzzy(column, text, distance, prefix=True):
            return _filter(q.Regexp(column, _beginnings_near(text[:BEGINNING_CHARS], distance)))
        case q.Fuzzy(column, text, distance, swaps):
            # The default rewrite keeps only the fifty nearest terms.
            edits = {"fuzziness": distance, "transpositions": swaps, "rewrite": "constant_score"}
            return _leaf("fuzzy", column, value=text, **edits)
        case q.Range(column, low, high, include_low, include_high):
            bounds = {"gte" if include_low else "gt": low, "lte" if include_high else "lt": high}
            return _leaf("range", column, **{name: at for name, at in bounds.items() if at is not None})
        case q.Exists(column):
            return {"exists": {"field": field(column)}}
        case q.Circle(column, centre, metres):
            return {
                "geo_distance": {field(column): centre, "distance": f"{metres:f}m", "ignore_unmapped": True}
            }
        case q.Box(column, south, west, north, east):
            edges = {"top": north, "left": west, "bottom": south, "right": east}
            return {"geo_bounding_box": {field(column): edges, "ignore_unmapped": True}}
    return compile_query(query, 1)


def _leaf(name: str, column: q.Column, **options: Any) -> Clause:
    return {name: {field(column): options}}


def _constant(clause: Clause, score: float) -> Clause:
    return {"constant_score": {"filter": clause, "boost": score}}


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
