"""API keys. Only their digests are stored, and every process keeps those in memory."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, select

from inkseek import limits
from inkseek.accounts.api_key import ApiKey, KeyExpired, Scope, UnknownKey, earliest
from inkseek.accounts.digests import digest
from inkseek.accounts.roles import KEY_HOLDER, includes
from inkseek.accounts.secured_keys import read_signed
from inkseek.accounts.users import LOCK, read_user
from inkseek.collections import Collections
from inkseek.collections.names import check_name
from inkseek.collections.options import unknown_field
from inkseek.errors import BadInput, Forbidden, NotFound, Unauthorized
from inkseek.messages import Message
from inkseek.schema.definition import CollectionSettings, Definition
from inkseek.search.expressions import fields_named, parse_key_filter
from inkseek.search.fields import find_field
from inkseek.search.filters import parse_filter, split_filter
from inkseek.store import Follower, Store
from inkseek.store.api_keys import TOPIC, end_keys
from inkseek.store.database import record
from inkseek.store.tables.keys import api_keys

PREFIX = "isk_"
ID_CHARS = len(PREFIX) + 8
RANDOM_BYTES = 20
SIGNER_RANDOM_BYTES = 32  # in hex and with the prefix, more than the 64 that secured_keys.py needs
KEPT_AFTER_EXPIRY = timedelta(days=7)  # so that its holder is told why it stopped working
NO_FIELDS = Definition("", "", "", {}, CollectionSettings())


class Keys:
    def __init__(self, store: Store, follower: Follower, collections: Collections) -> None:
        self._collections = collections
        self._store = store
        self._follower = follower
        self._by_digest: dict[str, ApiKey] = {}
        self._signers: list[tuple[bytes, ApiKey]] = []
        with follower.lock:
            follower.subscribe(TOPIC, self._load)
            self._load()

    def create(
        self,
        scope: Scope,
        collection: str | None = None,
        filters: Sequence[str] = (),
        label: str = "",
        *,
        where: str = "",
        expires_in: float | None = None,
        signs: bool | None = None,
        maker: str | None = None,
        parent: ApiKey | None = None,
    ) -> str:
        """Make a key and return its secret, which nothing can show again.

        `expires_in` is in seconds. A read key `signs` secured keys unless told not to.
        With a `parent`, which is a write key, it keeps within that key's rights and ends with it.
        """
        now, where = datetime.now(UTC), where.strip()
        _check(scope, collection, filters, where, label)
        signs = scope == "read" if signs is None else signs
        secret = PREFIX + secrets.token_hex(SIGNER_RANDOM_BYTES if signs else RANDOM_BYTES)
        key = ApiKey(
            secret[:ID_CHARS],
            scope,
            collection,
            tuple(filters),
            label,
            now,
            expression=where,
            expires_at=_expiry(now, expires_in),
            signs=signs,
        )
        key = _derived(key, parent) if parent else key
        self._check_filters(key)
        with self._store.write(lock=LOCK) as tx:
            end_keys(tx, api_keys.c.expires_at < now - KEPT_AFTER_EXPIRY)
            if parent:
                _hold(tx.connection, parent)
            elif maker is not None:
                key = replace(key, maker=_key_holder(tx.connection, maker))
            tx.insert(api_keys, [asdict(key) | {"digest": digest(secret)}])
            tx.log(TOPIC, key.id)
        return secret

    def all(self) -> list[ApiKey]:
        self._follower.poll()
        return list(self._by_digest.values())

    def made_by(self, parent: ApiKey) -> list[ApiKey]:
        return [key for key in self.all() if key.parent == parent.id]

    def revoke(self, id_or_secret: str) -> None:
        id = id_or_secret[:ID_CHARS]
        if not any(key.id == id for key in self.all()):
            raise NotFound(Message("No key has the id {id!r}", id=id))
        with self._store.write() as tx:
            end_keys(tx, api_keys.c.id == id)

    def known(self, secret: str) -> ApiKey | None:
        """A stored key that has not expired. From memory alone, so it may lag another process by a moment."""
        key = self._by_digest.get(digest(secret))
        return None if not key or key.has_expired else key

    def get(self, secret: str) -> ApiKey:
        """A stored key or a secured one."""
        try:
            key = self._find(secret)
        except Unauthorized:
            if not (secret.startswith(PREFIX) or read_signed(secret)):
                raise
            self._follower.poll()  # another process may have made it, or its parent, just now
            key = self._find(secret)
        if key.has_expired:
            raise KeyExpired(f"This API key expired at {key.expires_at:%Y-%m-%dT%H:%M:%SZ}")
        return key

    def _find(self, secret: str) -> ApiKey:
        if key := self._by_digest.get(digest(secret)):
            return key
        if signed := read_signed(secret):
            return signed.verify(self._signers)
        raise UnknownKey("This API key is wrong, or has been revoked")

    def _check_filters(self, key: ApiKey) -> None:
        self._follower.poll()
        # A collection that is yet to be made or filled has no fields to check a filter against.
        opened = [each for each in self._collections.live() if key.covers(each.name) and each.fields]
        for text in key.filters if opened else ():
            _check_filter(text, opened)
        if key.expression:
            _check_expression(key.expression, opened)

    def _load(self, ids: Sequence[str] = ("",)) -> None:
        """A back end may make a key for each of thousands of tenants, so a new one is read alone."""
        query, found = select(api_keys).order_by(api_keys.c.created_at), {}
        if "" not in ids and len(ids) < len(self._by_digest) // 10:
            query, found = query.where(api_keys.c.id.in_(ids)), self._by_digest
        with self._store.read() as connection:
            found = found | {row.digest: record(row, ApiKey) for row in connection.execute(query)}
        self._signers = [(bytes.fromhex(each), key) for each, key in found.items() if key.signs]
        self._by_digest = found


def _expiry(now: datetime, seconds: float | None) -> datetime | None:
    if seconds is None:
        return None
    if not 0 < seconds <= limits.KEY_SECONDS:
        raise BadInput(f"A key can expire in 1 to {limits.KEY_SECONDS:,} seconds, not {seconds}")
    return now + timedelta(seconds=seconds)


def _derived(key: ApiKey, parent: ApiKey) -> ApiKey:
    if parent.scope != "write":  # a read key may be in any browser, which could then fill the store
        raise Forbidden("Only a write key can make keys")
    if key.collection is not None and not parent.covers(key.collection):
        raise Forbidden(f"This key can make keys for only the collection {parent.collection}")
    return replace(
        key,
        collection=key.collection or parent.collection,
        expires_at=earliest(key.expires_at, parent.expires_at),
        maker=parent.maker,
        parent=parent.id,
    )


def _hold(connection: Connection, parent: ApiKey) -> None:
    """Whoever ends the parent now has to wait, and then finds its new child."""
    if not connection.scalar(select(api_keys.c.id).where(api_keys.c.id == parent.id).with_for_update()):
        raise UnknownKey("This API key has been revoked")


def _key_holder(connection: Connection, name: str) -> str:
    user = read_user(connection, name)
    if not includes(user.role, KEY_HOLDER):
        raise Forbidden(Message("Only an owner can have API keys."))
    return user.name


def _check(scope: str, collection: str | None, filters: Sequence[str], where: str, label: str) -> None:
    if scope not in ("read", "write"):
        raise BadInput("A key's scope is read or write")
    if collection is not None:
        check_name(collection)
    if (filters or where) and scope == "write":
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


def _check_expression(text: str, definitions: Sequence[Definition]) -> None:
    """It must suit one of the collections that its key opens. With none, only its syntax can be checked."""
    refusals = []
    for definition in definitions or [NO_FIELDS]:
        try:
            for name in fields_named(definition, text):
                if definition.fields and not find_field(definition, name):
                    raise unknown_field("where", name, definition.fields)
            parse_key_filter(definition, text)
            return
        except BadInput as error:
            refusals.append(error)
    raise refusals[0]
