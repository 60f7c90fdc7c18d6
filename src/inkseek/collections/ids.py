"""Which of a document's fields is its id."""

from collections.abc import Container
from typing import Any

from inkseek.schema.definition import Source

# Best first: the usual name, then Algolia's, Parse's and ArcGIS's, then Elasticsearch's and MongoDB's.
ID_NAMES = ("id", "ID", "Id", "objectID", "objectId", "OBJECTID", "objectid", "_id")
# The further names may hold values that are not unique. Only a load takes them as ids: it refuses a repeated
# id, whereas a single write would replace the earlier document.
LIKELY_ID_NAMES = (*ID_NAMES, "@id", "$id", "_key", "pk", "uuid", "UUID", "guid", "GUID")


def id_name(fields: Container[str], names: tuple[str, ...] = LIKELY_ID_NAMES) -> str | None:
    for name in names:
        if name in fields:
            return name
    return None


def id_in(source: Source, name: str | None) -> Any:
    """The field's value, or None if it is empty. MongoDB writes one as `{"$oid": ...}`."""
    value = source.get(name) if name else None
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        [value] = value.values()
    return None if value == "" else value
