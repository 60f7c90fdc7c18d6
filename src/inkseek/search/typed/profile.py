"""Where a collection's typed searches look, and how much each place counts."""

from msgspec import Struct

from inkseek.schema.definition import Definition
from inkseek.search.columns import ALL_TOKENS, ALL_WORDS, title_field, tokens_column, words_column
from inkseek.search.query import Column
from inkseek.search.typed.synonyms import Synonyms

TITLE_WEIGHT = 2.0  # where every other field has 1
REMEMBERED = 256


class Place(Struct, frozen=True):
    tokens: Column
    words: Column
    weight: float


class Profile:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        title, given = title_field(definition), definition.settings.field_weights
        weights = {
            path: weight
            for path, type in definition.fields.items()
            if type == "text" and (weight := given.get(path, TITLE_WEIGHT if path == title else 1.0)) > 0
        }
        self.fields = list(weights)
        self.title = _place(title, weights[title]) if title in weights else None
        self.title_field = title if self.title else None
        # A word must be in one of `places`. Where it is also in one of `bonuses`, it scores more.
        if all(weight >= 1 for weight in given.values()):
            self.places = [Place(ALL_TOKENS, ALL_WORDS, 1.0)]
            self.bonuses = [_place(path, weight - 1) for path, weight in weights.items() if weight > 1]
        else:
            self.places = [_place(path, weight) for path, weight in weights.items()]
            self.bonuses = []
        self.synonyms = Synonyms(definition.settings.synonyms) if definition.settings.synonyms else None


def _place(path: str, weight: float) -> Place:
    return Place(tokens_column(path), words_column(path), weight)


_profiles: dict[str, Profile] = {}


def profile_of(definition: Definition) -> Profile:
    profile = _profiles.get(definition.uid)
    if profile is None or profile.definition != definition:
        if len(_profiles) >= REMEMBERED:
            _profiles.clear()
        profile = _profiles[definition.uid] = Profile(definition)
    return profile
