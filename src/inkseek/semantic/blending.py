"""Typed search with meaning: the best matches by words and the nearest by meaning, in one ranking.

The blended scores go back to the engine as a query. So pages, totals and facets all describe one list: the
blended documents first, and then the other matches by words.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec.structs import replace

from inkseek.errors import BadInput, Unavailable
from inkseek.extras import require_semantic
from inkseek.schema.definition import Definition
from inkseek.schema.paths import project
from inkseek.search.columns import ID
from inkseek.search.engine import RESCORED, IndexSearcher, Plan
from inkseek.search.query import Best, Bool, Boost, Constant, Query, Term, Terms, narrowed, none_of
from inkseek.search.results import Excerpt, Results
from inkseek.search.typed import Typed, search_typed
from inkseek.search.typed.ranking import Ranked, decisive, whole_title
from inkseek.search.typed.searching import TypedSearch
from inkseek.semantic.client import Semantic
from inkseek.semantic.nearest import ids_passing, nearest
from inkseek.semantic.passages import excerpt
from inkseek.semantic.protocol import Answer, Neighbour, Question
from inkseek.text.tokens import has_unspaced

SHARE = 0.5  # of meaning, where a request does not say
BLENDED = RESCORED  # documents from each ranking
# Blended scores are from LEAST to 1 + LEAST. The other matches' scores are scaled to below that.
LEAST, REST = 0.01, 1e-8


def is_by_meaning(definition: Definition, request: Typed) -> bool:
    if request.semantic is not None and not 0 <= request.semantic <= 1:
        raise BadInput(f"semantic is a share from 0 to 1, not {request.semantic}.")
    if request.semantic and not definition.settings.semantic:
        require_semantic()
        raise BadInput(f"{definition.name} is not searched by meaning. Set its `semantic` setting first.")
    return definition.settings.semantic and request.semantic != 0 and bool(request.text.strip())


def search_blended(
    semantic: Semantic,
    index: IndexSearcher,
    definition: Definition,
    request: Typed,
    scope: Sequence[Query],
    stand_ins: Mapping[str, str],
) -> Results:
    """As `search_typed`, which it falls back on if the model or the vectors are unavailable."""
    # Sorted hits show their scores. So as with words alone, those leave out the weight, which may be hidden.
    order = [("_score", "desc")] if request.sort else []
    first = replace(request.counting(), size=BLENDED, sort=order, post_filters=(), track_total_hits=False)
    search = TypedSearch(index, definition, request, scope)
    by_words = TypedSearch(index, definition, first, scope)
    best, whole = by_words.find()
    typed, profile = by_words.matcher.typed, by_words.profile
    if not typed.words or (request.sort and whole) or semantic.may_hold_hidden(definition):
        return search_typed(index, definition, request, scope)
    # A correction is trusted only if some document has all of the corrected words.
    question = Question(definition.uid, (whole and typed.corrected_text) or typed.text)
    try:
        by_meaning = nearest(
            semantic, index, question, [*scope, *request.filters, *decisive(profile, typed)], BLENDED
        )
    except Unavailable:
        by_meaning = Answer()
    if all(each.cosine < by_meaning.floor for each in by_meaning.neighbours):
        by_meaning = Answer()  # as for pinyin or half a word, of which the model makes nothing
        if not stand_ins:
            return search_typed(index, definition, request, scope)

    word_scores = {match.id: match.score or 0 for match in best.matches}
    unmatched = [] if whole else [each for each in by_meaning.neighbours if each.id not in word_scores]
    foreign = _in_another_script(index, typed.text, unmatched)
    share = SHARE if request.semantic is None else request.semantic
    scores = _blend(word_scores, by_meaning, foreign, share)
    rest: Query = Boost(by_words.matched, REST)
    if stand_ins:
        scores = _merged(scores, stand_ins)
        rest = narrowed(rest, [none_of([Terms(ID, list(stand_ins))])])
    blended = [Constant(Term(ID, id), LEAST + score) for id, score in scores.items()]
    query = Bool(must=[Best([rest, *blended])], should=[Constant(whole_title(typed), 1)])
    found = search.search(replace(search.plan(Ranked(query)), weighted=False))

    results = search.present(found, typed)
    shown = [hit.id for hit in results.hits]
    exact = ids_passing(index, [by_words.matched, Terms(ID, shown)], len(shown)) if whole and shown else ()
    places = {each.id: each.place for each in by_meaning.neighbours if each.cosine >= by_meaning.floor}
    for hit, match in zip(results.hits, found.matches, strict=True):
        hit.loose = hit.id not in exact
        if place := places.get(hit.id):
            text = excerpt(project(match.source, definition.settings.returned), place)
            hit.passage = Excerpt(place.field, text, place.anchor) if text else None
    return results


def _blend(
    by_words: Mapping[str, float], by_meaning: Answer, foreign: set[str], share: float
) -> dict[str, float]:
    """Meaning may reorder any match by words, but adds a document only from above the floor."""
    cosines = {each.id: each.cosine for each in by_meaning.neighbours}
    added = [id for id, cosine in cosines.items() if cosine >= by_meaning.floor]
    words, meaning = _scaled(by_words, 0), _scaled(cosines, min([by_meaning.floor, *cosines.values()]))
    words |= {id: meaning[id] for id in added if id in foreign}  # words are no evidence against these
    scores = {id: (1 - share) * words.get(id, 0) + share * meaning.get(id, 0) for id in (*words, *added)}
    best = max(scores.values(), default=0) or 1
    return {id: score / best for id, score in scores.items()}


def _scaled(scores: Mapping[str, float], nothing: float) -> dict[str, float]:
    """Each one's lead, in multiples of the average lead. So a ranking with a clear winner counts for more.

    The lead is over the last of a full list, and else over `nothing`.
    """
    least = min(scores.values()) if len(scores) == BLENDED else nothing
    average = fmean(scores.values()) - least if scores else 0
    return {id: (score - least) / average if average > 0 else 1 for id, score in scores.items()}


def _in_another_script(index: IndexSearcher, text: str, neighbours: Sequence[Neighbour]) -> set[str]:
    """The ids of those whose passage is Chinese, Japanese or Korean while the text is not, or the reverse."""
    if not (places := {each.id: each.place for each in neighbours}):
        return set()
    fields = list({place.field for place in places.values()})
    found = index.search(Plan(Terms(ID, list(places)), size=len(places), fields=fields))
    is_wide = bool(has_unspaced(text))
    return {
        match.id
        for match in found.matches
        if bool(has_unspaced(excerpt(match.source, places[match.id]))) != is_wide
    }


def _merged(scores: Mapping[str, float], stand_ins: Mapping[str, str]) -> dict[str, float]:
    """A document that stands in for others gets the best score among them and itself."""
    ascending = sorted(scores, key=scores.__getitem__)
    return {stand_ins.get(id, id): scores[id] for id in ascending}
