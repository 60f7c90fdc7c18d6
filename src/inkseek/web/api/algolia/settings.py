"""Algolia's settings of an index, as a collection's. One that would change results is applied or refused."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from inkseek.errors import BadInput
from inkseek.schema.definition import CollectionSettings
from inkseek.web.api.algolia.parameters import Names, read_search
from inkseek.web.api.algolia.protocol import Json
from inkseek.web.api.calls import Call

# A search has these unless it gives its own.
SEARCH_DEFAULTS = (
    "attributesToRetrieve",
    "attributesToHighlight",
    "attributesToSnippet",
    "highlightPreTag",
    "highlightPostTag",
    "snippetEllipsisText",
    "hitsPerPage",
    "maxValuesPerFacet",
    "maxFacetHits",
)
# These prepare or tune what Inkseek does for every field and language anyway.
WITHOUT_EFFECT = (
    "attributesForFaceting",
    "numericAttributesForFiltering",
    "allowCompressionOfIntegerArray",
    "paginationLimitedTo",
    "indexLanguages",
    "queryLanguages",
    "enableRules",
    "userData",
    "version",
)
# Any other is taken only if it is empty or false, or else has this value, which is Algolia's default.
USUAL: Json = {
    "ranking": ["typo", "geo", "words", "filters", "proximity", "attribute", "exact", "custom"],
    "typoTolerance": True,
    "minWordSizefor1Typo": 4,
    "minWordSizefor2Typos": 8,
    "allowTyposOnNumericTokens": True,
    "queryType": "prefixLast",
    "removeWordsIfNoResults": "none",
    "exactOnSingleWordQuery": "attribute",
    "alternativesAsExact": ["ignorePlurals", "singleWordSynonym"],
    "advancedSyntaxFeatures": ["exactPhrase", "excludeWords"],
    "sortFacetValuesBy": "count",
    "minProximity": 1,
    "responseFields": ["*"],
    "relevancyStrictness": 100,
    "decompoundQuery": True,
    "enableReRanking": True,
    "mode": "keywordSearch",
}
INSTEAD = {
    "replicas": "To sort, add the order to the index's name, as in movies:year:desc.",
    "ranking": "To sort, add the order to the index's name, as in movies:year:desc.",
    "customRanking": "It takes one number, as in desc(sales).",
}
UNORDERED = re.compile(r"^(?:un)?ordered\((.*)\)$")
DESCENDING = re.compile(r"desc\((.+)\)")
FIRST_WEIGHT = 3  # of the first searchable attribute, where the last has 1


class Counterparts(Struct, rename="camel"):
    """Those that a collection has under other names."""

    searchable_attributes: Names = []
    custom_ranking: Names = []
    unretrievable_attributes: Names = []
    attribute_for_distinct: str | None = None
    distinct: bool | int = False


COUNTERPARTS = Counterparts.__struct_encode_fields__
DERIVED = ("customRanking", "unretrievableAttributes", "distinct")  # from the collection's own, so not kept
OWN_NAME = re.compile(r"^(field_weights|weight|hidden|distinct)\b")
THEIR_NAMES = {
    "field_weights": "searchableAttributes",
    "weight": "customRanking",
    "hidden": "unretrievableAttributes",
    "distinct": "attributeForDistinct",
}


def algolia_settings(settings: CollectionSettings) -> Json:
    """A collection's own settings come last, since they may have been changed in another way."""
    shown = dict(settings.algolia)
    if "*" not in settings.field_weights:
        shown.pop("searchableAttributes", None)
    shown["customRanking"] = [f"desc({settings.weight})"] if settings.weight else []
    shown["unretrievableAttributes"] = list(settings.hidden)
    shown["distinct"] = settings.distinct is not None
    return shown | ({"attributeForDistinct": settings.distinct} if settings.distinct else {})


def search_defaults(call: Call, collection: str) -> Json:
    stored = call.inkseek.collections.get(collection).settings.algolia
    return {name: value for name, value in stored.items() if name in SEARCH_DEFAULTS}


def changes_for(old: CollectionSettings, given: Json) -> Json:
    """The changes to a collection's settings. Null puts one of Algolia's back to its default."""
    for name, value in given.items():
        is_known = name in (*SEARCH_DEFAULTS, *WITHOUT_EFFECT, *COUNTERPARTS)
        if not (is_known or value is None or (value == USUAL[name] if name in USUAL else not value)):
            raise _unsupported(name, value)
    merged = {name: value for name, value in (algolia_settings(old) | given).items() if value is not None}
    read_search({"indexName": "any"} | {name: merged.get(name) for name in SEARCH_DEFAULTS})
    try:
        wanted = msgspec.convert(merged, Counterparts)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong setting: {error}") from None
    if wanted.distinct not in (0, 1):
        raise _unsupported("distinct", wanted.distinct)
    kept = {name: value for name, value in merged.items() if name not in DERIVED}
    own = {
        "field_weights": _field_weights(wanted.searchable_attributes),
        "weight": _weight(wanted.custom_ranking),
        "hidden": wanted.unretrievable_attributes,
        "distinct": wanted.attribute_for_distinct if wanted.distinct else None,
    }
    named = {name: value for name, value in own.items() if name in given or THEIR_NAMES[name] in given}
    return named | {"algolia": kept}


def in_their_words(error: BadInput) -> BadInput:
    """The refusal of a collection's setting, under the name that the caller used."""
    return BadInput(OWN_NAME.sub(lambda name: THEIR_NAMES[name[0]], str(error)))


def _field_weights(attributes: Sequence[str]) -> dict[str, float]:
    """An earlier attribute counts more, those joined by commas count alike, and no other is searched."""
    last = len(attributes) - 1
    weights = {
        UNORDERED.sub(r"\1", name.strip()): round(1 + (FIRST_WEIGHT - 1) * (last - rank) / max(last, 1), 2)
        for rank, names in enumerate(attributes)
        for name in UNORDERED.sub(r"\1", names).split(",")
    }
    return {"*": 0.0} | weights if weights else {}


def _weight(ranking: Sequence[str]) -> str | None:
    if not ranking:
        return None
    if len(ranking) == 1 and (field := DESCENDING.fullmatch(ranking[0])):
        return field[1]
    raise _unsupported("customRanking", ranking)


def _unsupported(name: str, value: Any) -> BadInput:
    shown = msgspec.json.encode(value).decode()[:200]
    return BadInput(
        f"Inkseek does not support the setting {name[:80]} as {shown}. {INSTEAD.get(name, '')}".strip()
    )
