"""Where a collection's typed input is looked for, and how much each place counts."""

from msgspec import Struct

from inkseek.schema.definition import Definition
from inkseek.search.columns import (
    ALL_TOKENS,
    ALL_WORDS,
    name_fields,
    title_field,
    tokens_column,
    words_column,
)
from inkseek.search.query import Column
from inkseek.search.typed.synonyms import Synonyms

TITLE_WEIGHT = 2.0  # where every other field has 1
REMEMBERED = 256

# A word in a name, or in a field that weighs more than 1, has a fixed score: NAME_SCORE times the weight.
# Names that have the same words then tie, whatever their lengths, and popularity decides between them.
NAME_SCORE = 20.0
# Scales BM25, which gives a word from 0.1 to 20 or so. Among such names it then breaks only exact ties.
TEXT_SCORE = 0.002
# Scales a name's score to below the least that BM25 gives.
FAINT = 0.001 * TEXT_SCORE


class WeightedField(Struct, frozen=True):
    tokens: Column
    words: Column
    weight: float


class SearchProfile:
    """For a search, every text field. For suggestions, only the names."""

    def __init__(self, definition: Definition, *, names_only: bool) -> None:
        self.definition = definition
        self.names_only = names_only
        title, names = title_field(definition), name_fields(definition)
        given = {} if names_only else definition.settings.field_weights
        weights = {
            path: weight
            for path, type in definition.fields.items()
            if (path in names if names_only else type == "text" or path in names)
            and (weight := _weight(given, path, TITLE_WEIGHT if path == title else 1.0)) > 0
        }
        texts = {path: _place(path, weights[path]) for path in weights if definition.fields[path] == "text"}
        self.fields = list(weights)
        self.title = texts.get(title or "")
        self.name_fields = [path for path in names if path in weights]

        # `places` are scored by BM25, and `weighty` ones by their weight alone.
        if names_only:  # BM25 only puts the shorter of two titles first
            self.places = [WeightedField(self.title.tokens, self.title.words, 1.0)] if self.title else []
        elif all(weight >= 1 for weight in given.values()):
            self.places = [WeightedField(ALL_TOKENS, ALL_WORDS, 1.0)]
        else:
            self.places = list(texts.values())
        self.weighty = [place for place in texts.values() if place.weight > 1]

        # The names share their columns, so those are of use only if none is taken out of the search.
        least = min((weights[path] for path in self.name_fields), default=0)
        self.name_score = NAME_SCORE if least >= 1 else NAME_SCORE * FAINT * least
        self.title_weight = max(self.title.weight, 1) if self.title else 1
        self.title_score = self.name_score * self.title_weight
        # A whole name comes first, unless another field was told to count more than the title.
        is_outweighed = any(place.weight > self.title_weight for place in self.weighty)
        self.whole_score = self.title_score * (FAINT if is_outweighed else 1)
        self.has_names = bool(names) and self.name_fields == list(names)
        self.other_names = [place for path, place in texts.items() if path in names and place.weight == 1]
        self.is_weighted = bool(definition.settings.weight and definition.settings.popularity)
        self.synonyms = Synonyms(definition.settings.synonyms) if definition.settings.synonyms else None


def _weight(given: dict[str, float], path: str, usual: float) -> float:
    """The field's own, or that of an object above it, or that of `*`."""
    while path and path not in given:
        path = path.rpartition(".")[0]
    return given.get(path or "*", usual)


def _place(path: str, weight: float) -> WeightedField:
    return WeightedField(tokens_column(path), words_column(path), weight)


_profiles: dict[tuple[str, bool], SearchProfile] = {}


def profile_of(definition: Definition, *, names_only: bool = False) -> SearchProfile:
    profile = _profiles.get(key := (definition.uid, names_only))
    if profile is None or profile.definition != definition:
        if len(_profiles) >= REMEMBERED:
            _profiles.clear()
        profile = _profiles[key] = SearchProfile(definition, names_only=names_only)
    return profile
