"""How columns become an index's fields. The text arrives analysed, so no plugin is needed."""

from functools import lru_cache
from typing import Any
from urllib.parse import quote

from inkseek import limits
from inkseek.schema.definition import Definition
from inkseek.search.columns import BUILT_IN, Kind, columns
from inkseek.search.query import Column
from inkseek.settings import Settings

# The id and source as one JSON text, which the server stores and never parses, so it comes back unchanged.
DOCUMENT = "document"

FIELDS: dict[Kind, dict[str, Any]] = {
    Kind.TOKENS: {"type": "text", "analyzer": "whitespace"},
    Kind.WORDS: {"type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": False},
    Kind.KEYWORD: {"type": "keyword"},
    Kind.LONG: {"type": "long"},
    Kind.DOUBLE: {"type": "double"},
    Kind.POINT: {"type": "geo_point"},
}


@lru_cache(4096)
def field(column: Column) -> str:
    """In a field's name a dot would mean an object, and a star a pattern."""
    return quote(column, safe=":").replace(".", "%2E")


def properties(definition: Definition) -> dict[str, Any]:
    return {field(column): FIELDS[kind] for column, kind in columns(definition).items()}


def replicas(settings: Settings) -> dict[str, Any]:
    """Unless told otherwise, one copy as soon as the cluster has a second node to keep it on."""
    if settings.search_replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"number_of_replicas": settings.search_replicas}


def new_index(definition: Definition, settings: Settings) -> dict[str, Any]:
    document = {DOCUMENT: {"type": "text", "index": False, "store": True}}
    return {
        "settings": {
            "number_of_shards": settings.search_shards,
            **replicas(settings),
            "requests.cache.enable": False,
            # Roomier than our own limits, so that those decide on every engine.
            "mapping.total_fields.limit": 3 * limits.FIELD_COUNT + len(BUILT_IN) + 100,
            "max_result_window": 2 * limits.RESULT_WINDOW,
            "max_regex_length": 100 * limits.REGEXP_CHARS,
            "max_terms_count": limits.BODY_BYTES,
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"enabled": False},
            "properties": document | properties(definition),
        },
    }
