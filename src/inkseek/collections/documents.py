"""Documents as the store keeps them: checked, and encoded as JSON."""

from collections.abc import Iterator, Sequence
from reprlib import repr as shorten
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, select

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.schema.definition import Document, Source
from inkseek.store import Store
from inkseek.store.database import batched
from inkseek.store.tables.collections import documents

decode = msgspec.json.Decoder(Source).decode
_encode = msgspec.json.Encoder().encode

ROWS = select(documents.c.id, documents.c.source).where(documents.c.uid == bindparam("uid"))
BY_IDS = ROWS.where(documents.c.id.in_(bindparam("ids", expanding=True)))
PRESENT = BY_IDS.with_only_columns(documents.c.id)
NEXT = ROWS.where(documents.c.id > bindparam("after")).order_by(documents.c.id).limit(bindparam("count"))

# A scan does not know how large the documents are. So its pages start small, and grow towards these limits.
FIRST_PAGE_ROWS, PAGE_GROWTH = 16, 4
PAGE_ROWS, PAGE_BYTES = 2000, 4 * limits.MB


def encode(source: Source) -> bytes:
    try:
        encoded = _encode(source)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"it cannot be written as JSON ({error})") from None
    if len(encoded) > limits.DOCUMENT_BYTES:
        raise TooLarge(f"it is larger than {limits.DOCUMENT_BYTES // limits.MB} MB")
    return encoded


def as_source(document: Any) -> Source:
    """A Python caller's mapping or dataclass, with its dates and tuples, as plain JSON values."""
    try:
        return decode(encode(document))
    except (ValueError, RecursionError):
        raise BadInput(f"A document is a JSON object, not {shorten(document)}") from None


def as_id(value: Any) -> str:
    if type(value) is float and value.is_integer():  # a spreadsheet or data frame wrote 7 as 7.0
        value = int(value)
    if type(value) not in (str, int, float) or not is_id(text := str(value)):
        raise BadInput(f"{shorten(value)} cannot be an id: use a number or 1 to {limits.ID_CHARS} characters")
    return text


def is_id(text: str) -> bool:
    return 0 < len(text) <= limits.ID_CHARS and "\0" not in text


def fetch(connection: Connection, uid: str, ids: Sequence[str]) -> dict[str, Source]:
    return {
        id: decode(source)
        for batch in batched(filter(is_id, ids))
        for id, source in connection.execute(BY_IDS, {"uid": uid, "ids": batch})
    }


def present(connection: Connection, uid: str, ids: Sequence[str]) -> set[str]:
    return {
        id
        for batch in batched(filter(is_id, ids))
        for id in connection.scalars(PRESENT, {"uid": uid, "ids": batch})
    }


def scan(store: Store, uid: str) -> Iterator[Document]:
    """Every document by id, a page at a time, so that no read holds the database for long."""
    after, count = "", FIRST_PAGE_ROWS
    while True:
        with store.read() as connection:
            rows = connection.execute(NEXT, {"uid": uid, "after": after, "count": count}).all()
        if not rows:
            return
        size = 0
        for after, source in rows:
            size += len(source)
            yield after, decode(source)
        count = max(1, min(count * PAGE_GROWTH, PAGE_ROWS, len(rows) * PAGE_BYTES // size))
