"""API keys. Only their digests are stored, and every process keeps those in memory."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import delete, select

from inkseek import limits
from inkseek.accounts.tokens import digest
from inkseek.collections.names import check_name
from inkseek.errors import BadInput, NotFound, Unauthorized
from inkseek.store import Follower, Store
from inkseek.store.database import record
from inkseek.store.tables.keys import api_keys

TOPIC = "keys"
PREFIX = "isk_"
ID_CHARS = len(PREFIX) + 8

Scope = Literal["read", "write"]


class ApiKey(Struct, frozen=True):
    id: str  # how the key begins: enough to recognise and revoke it
    scope: Scope
    collection: str | None  # None is every collection
    filters: tuple[str, ...]  # `field:value`, added to every read
    label: str
    created_at: datetime

    def covers(self, collection: str) -> bool:
        return self.collection in (None, collection)


class Keys:
    def __init__(self, store: Store, follower: Follower) -> None:
        self._store = store
        self._follower = follower
        self._by_digest: dict[str, ApiKey] = {}
        with follower.lock:
            follower.subscribe(TOPIC, lambda _ids: self._reload())
            self._reload()

    def create(
        self, scope: Scope, collection: str | None = None, filters: Sequence[str] = (), label: str = ""
    ) -> str:
        """Make a key and return its secret, which nothing can show again."""
        _check(scope, collection, filters, label)
        secret = PREFIX + secrets.token_hex(20)
        key = ApiKey(secret[:ID_CHARS], scope, collection, tuple(filters), label, datetime.now(UTC))
        with self._store.write() as tx:
            tx.insert(api_keys, [msgspec.structs.asdict(key) | {"digest": digest(secret)}])
            tx.log(TOPIC)
        return secret

    def all(self) -> list[ApiKey]:
        self._follower.poll()
        return list(self._by_digest.values())

    def revoke(self, id_or_secret: str) -> None:
        id = id_or_secret[:ID_CHARS]
        if not any(key.id == id for key in self.all()):
            raise NotFound(f"No key has the id {id!r}")
        with self._store.write() as tx:
            tx.execute(delete(api_keys).where(api_keys.c.id == id))
            tx.log(TOPIC)

    def known(self, secret: str) -> ApiKey | None:
        """From memory alone, so it may lag another process by a moment."""
        return self._by_digest.get(digest(secret))

    def get(self, secret: str) -> ApiKey:
        if secret.startswith(PREFIX) and not self.known(secret):
            self._follower.poll()  # another process may have made it just now
        if key := self.known(secret):
            return key
        raise Unauthorized("This API key is wrong, or has been revoked")

    def _reload(self) -> None:
        with self._store.read() as connection:
            rows = connection.execute(select(api_keys).order_by(api_keys.c.created_at)).all()
        self._by_digest = {row.digest: record(row, ApiKey) for row in rows}


def _check(scope: str, collection: str | None, filters: Sequence[str], label: str) -> None:
    if scope not in ("read", "write"):
        raise BadInput("A key's scope is read or write")
    if collection is not None:
        check_name(collection)
    if filters and scope == "write":
        raise BadInput("Only a read key can carry a filter")
    for text in filters:
        field, _, value = text.partition(":")
        if not field or not value or len(text) > limits.QUERY_CHARS:
            raise BadInput(f"Write the filter {text[:80]!r} as field:value")
    if len(label) > limits.TAG_CHARS or not label.isprintable():
        raise BadInput(f"A key's label is one line of at most {limits.TAG_CHARS} characters")
