"""A pick is a card with its article's version. Any cache may keep it, since the catalog shows a stale one."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from inkseek.articles.catalog import Catalog
from inkseek.articles.model import Card
from inkseek.articles.repository import Articles


class Pick(Struct, frozen=True, array_like=True, gc=False):
    version: int
    card: Card


encode_picks = msgspec.msgpack.Encoder().encode
decode_picks = msgspec.msgpack.Decoder(list[Pick]).decode


def current_version(catalog: Catalog, id: str) -> int | None:
    """None unless the article may be recommended."""
    entry = catalog.entries.get(id)
    return entry.version if entry and entry.listed and entry.is_post else None


def is_current(catalog: Catalog, pick: Pick) -> bool:
    return current_version(catalog, pick.card.id) == pick.version


def fetch_picks(catalog: Catalog, articles: Articles, ids: Iterable[str], lang: str) -> list[Pick]:
    """One query. The versions are noted first, so a card is never older than its version says."""
    versions = {id: version for id in ids if (version := current_version(catalog, id)) is not None}
    return [Pick(versions[card.id], card) for card in articles.cards(versions) if card.lang == lang]
