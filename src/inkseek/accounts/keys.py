"""API keys. Only their digests are stored, and every process keeps those in memory."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from inkseek import limits
from inkseek.accounts.roles import KEY_HOLDER, includes
from inkseek.accounts.tokens import digest
from inkseek.accounts.users import LOCK, read_user
from inkseek.collections import Collections
from inkseek.collections.names import check_name
from inkseek.collections.options import unknown_field
from inkseek.errors import BadInput, Forbidden, NotFound, Unauthorized
from inkseek.messages import Message
from inkseek.schema.definition import Definition
from inkseek.search.fields import find_field
from inkseek.search.filters import parse_filter, split_filter
from inkseek.store import Follower, Store
from inkseek.store.api_keys import TOPIC, end_keys
from inkseek.store.database import record
from inkseek.store.tables.keys import api_keys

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
    maker: str | None = None  # the user with whom it ends

    def covers(self, collection: str) -> bool:
        return self.collection in (None, collection)


class Keys:
    def __init__(self, store: Store, follower: Follower, collections: Collections) -> None:
        self._collections = collections
        self._store = store
        self._follower = follower
        self._by_digest: dict[str, ApiKey] = {}
        with follower.lock:
            follower.subscribe(TOPIC, lambda _ids: self._reload())
            self._reload()

    def create(
        self,
        scope: Scope,
        collection: str | None = None,
        filters: Sequence[str] = (),
        label: str = "",
        *,
        maker: str | None = None,
    ) -> str:
        """Make a key and return its secret, which nothing can show again."""
        _check(scope, collection, filters, label)
        self._follower.poll()
        # A collection that is yet to be made or filled has no fields to check a filter against.
        if opened := [
            each for each in self._collections.live() if collection in (None, each.name) and each.fields
        ]:
            for text in filters:
                _check_filter(text, opened)
        secret = PREFIX + secrets.token_hex(20)
        with self._store.write(lock=LOCK) as tx:
            maker = None if maker is None else _key_holder(tx.connection, maker)
            key = ApiKey(
                secret[:ID_CHARS], scope, collection, tuple(filters), label, datetime.now(UTC), maker
            )
            tx.insert(api_keys, [msgspec.structs.asdict(key) | {"digest": digest(secret)}])
            tx.log(TOPIC)
        return secret

    def all(self) -> list[ApiKey]:
        self._follower.poll()
        return list(self._by_digest.values())

    def revoke(self, id_or_secret: str) -> None:
        id = id_or_secret[:ID_CHARS]
        if not any(key.id == id for key in self.all()):
            raise NotFound(Message("No key has the id {id!r}", id=id))
        with self._store.write() as tx:
            end_keys(tx, api_keys.c.id == id)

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


def _key_holder(connection: Connection, name: str) -> str:
    user = read_user(connection, name)
    if not includes(user.role, KEY_HOLDER):
        raise Forbidden(Message("Only an owner can have API keys."))
    return user.name


def _check(scope: str, collection: str | None, filters: Sequence[str], label: str) -> None:
    if scope not in ("read", "write"):
        raise BadInput("A key's scope is read or write")
    if collection is not None:
        check_name(collection)
    if filters and scope == "write":
        raise BadInput(Message("Only a read key can carry a filter"))
    for text in filters:
        field, _, value = text.partition(":")
        if not field or not value or len(text) > limits.QUERY_CHARS:
            raise BadInput(Message("Write the filter {text!r} as field:value", text=text[:80]))
    if len(label) > limits.TAG_CHARS or not label.isprintable():
        raise BadInput(
            Message("A key's label is one line of at most {most} characters", most=limits.TAG_CHARS)
        )


def _check_filter(text: str, definitions: Sequence[Definition]) -> None:
    """A filter must be able to match in one of the collections that its key opens."""
    name = text.partition(":")[0]
    refusal = unknown_field("filter", name, dict.fromkeys(f for each in definitions for f in each.fields))
    for definition in definitions:
        if find_field(definition, split_filter(definition, text)[0]):
            try:
                parse_filter(definition, text)
                return
            except BadInput as error:
                refusal = error
    raise refusal
