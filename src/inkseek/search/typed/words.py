"""The ways in which a document can have one typed word."""

from inkseek.search.query import Boost, Constant, Prefix, Query, Term, Terms, all_of, any_of, boosted, phrase
from inkseek.search.readings import reading_queries
from inkseek.search.typed.parsing import Word
from inkseek.search.typed.profile import Profile
from inkseek.text.tokens import is_unspaced, joined_tokens, pairs, spelling, stem

# Scores. BM25 gives a whole word from 0.1 in a collection of three documents to 10 or so.
UNFINISHED = 0.04
UNFINISHED_IN_TITLE = 0.08
PINYIN = 0.03
LOOKALIKE = 0.02
# Factors
SYNONYM = 0.7

PARTICLES = frozenset("的了之和与の")  # a text need not have these where the query has them


def word_query(profile: Profile, word: Word) -> Query:
    if word.is_number:
        return any_of([phrase_query(profile, words) for words in (word.parts, *word.synonyms)])
    *leading, last = word.parts
    ways = [part_query(profile, last)]
    if word.completed:
        ways += completions(profile, word)
    if leading:
        ways = [all_of([*(part_query(profile, part) for part in leading), any_of(ways)])]
    if word.spelt:
        ways += reading_queries(word.spelt, unfinished=word.is_last, score=PINYIN)
    if word.lookalikes:
        ways += [Constant(Terms(place.words, word.lookalikes), LOOKALIKE) for place in profile.places]
    if word.synonyms:
        ways += [Boost(phrase_query(profile, synonym), SYNONYM) for synonym in word.synonyms]
    return any_of(ways)


def part_query(profile: Profile, part: str) -> Query:
    if not is_unspaced(part):
        return token_query(profile, stem(part))
    if len(part) <= 2:
        return token_query(profile, part)
    # With no dictionary to say where its words end, each character must be in some pair that is found.
    around = [pairs(part[max(at - 1, 0) : at + 2]) for at in range(len(part)) if part[at] not in PARTICLES]
    return all_of(
        [any_of([token_query(profile, pair) for pair in either]) for either in around or [pairs(part)]]
    )


def token_query(profile: Profile, token: str) -> Query:
    places = profile.places
    if len(places) == 1 and places[0].weight == 1:
        return Term(places[0].tokens, token)
    return any_of([boosted(Term(place.tokens, token), place.weight) for place in places])


def phrase_query(profile: Profile, words: list[str]) -> Query:
    tokens = joined_tokens(words).split()
    return any_of([boosted(phrase(place.tokens, tokens), place.weight) for place in profile.places])


def completions(profile: Profile, word: Word) -> list[Query]:
    scores = {place.words: UNFINISHED for place in profile.places}
    if profile.title:
        scores[profile.title.words] = UNFINISHED_IN_TITLE
    return [Constant(Prefix(column, spelling(word.parts[-1])), score) for column, score in scores.items()]
