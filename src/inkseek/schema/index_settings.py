"""Elasticsearch's index settings. Those that only tune a cluster are accepted, and have no effect here."""

from collections.abc import Mapping
from typing import Any

from inkseek.errors import BadInput
from inkseek.schema.paths import covers, flatten

TUNING = (
    "number_of_shards", "number_of_replicas", "auto_expand_replicas", "refresh_interval", "codec", "translog",
    "merge", "routing.allocation", "requests.cache", "search.slowlog", "indexing.slowlog",
    "max_result_window", "mapping.total_fields.limit", "max_ngram_diff",
)  # fmt: skip
ROOTS = {"index", "analysis", "aliases", *(name.partition(".")[0] for name in TUNING)}
FOR_AUTOCOMPLETE = (
    'For autocomplete, give the field {"type": "search_as_you_type"} and query it with match_bool_prefix.'
)


def without_index_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What is left is for Inkseek's own settings to read."""
    theirs = {name: value for name, value in settings.items() if name.partition(".")[0] in ROOTS}
    flat = {name.removeprefix("index."): found for name, found in flatten(theirs).items()}
    if any(value in ("edge_ngram", "edgeNGram") for found in flat.values() for value in found):
        raise BadInput(
            f"[edge_ngram] is not supported. Leave out [analysis] and each [analyzer]. {FOR_AUTOCOMPLETE}"
        )
    if theirs.get("aliases"):
        raise BadInput(
            "[aliases] is not supported. To refill a collection in place, use `inkseek load --replace`."
        )
    for name in flat:
        if covers(["analysis"], name):
            raise BadInput(
                "[analysis] is not supported: Inkseek folds, stems and cuts all text itself. "
                'Leave it out, and write any synonyms as "synonyms": ["film, movie"].'
            )
        if not covers(TUNING, name):
            raise BadInput(f"[{name[:80]}] is not supported as a setting of a collection")
    return {name: value for name, value in settings.items() if name not in theirs}
