"""Logins live in the store, so that ending one takes effect at once on every node."""

import hmac
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from msgspec import Struct
from sqlalchemy import bindparam, delete, select, update

from inkseek.accounts.digests import digest
from inkseek.accounts.roles import Role
from inkseek.accounts.site_secrets import site_secret
from inkseek.errors import StorageFull
from inkseek.store import Store
from inkseek.store.tables.accounts import logins, users

IDLE_LIMIT = timedelta(days=14)
AGE_LIMIT = timedelta(days=90)
NOTE_USE_EVERY = timedelta(hours=1)

LOGINS = select(logins, users.c.role, users.c.public_name).join(users)
LOGIN = LOGINS.where(logins.c.id == bindparam("id"))


class Login(Struct, frozen=True):
    id: str
    user_name: str
    browser: str
    created_at: datetime
    seen_at: datetime
    role: Role
    public_name: str

    @property
    def is_live(self) -> bool:
        return datetime.now(UTC) < min(self.seen_at + IDLE_LIMIT, self.created_at + AGE_LIMIT)


class Logins:
    def __init__(self, store: Store) -> None:
        self._store = store

    def start(self, user_name: str, browser: str = "") -> str:
        """Returns the token for the browser's cookie."""
        token, now = secrets.token_urlsafe(32), datetime.now(UTC)
        row = {"id": digest(token), "user_name": user_name, "browser": browser[:300]}
        with self._store.write() as tx:
            tx.execute(delete(logins).where(logins.c.seen_at < now - IDLE_LIMIT))
            tx.insert(logins, [row | {"created_at": now, "seen_at": now}])
        return token

    def find(self, token: str) -> Login | None:
        if not token:
            return None
        with self._store.read() as connection:
            row = connection.execute(LOGIN, {"id": digest(token)}).first()
        if not row or not (login := Login(*row)).is_live:
            return None
        if (now := datetime.now(UTC)) - login.seen_at > NOTE_USE_EVERY:
            with suppress(StorageFull), self._store.write() as tx:
                tx.execute(update(logins).where(logins.c.id == login.id).values(seen_at=now))
        return login

    def all(self) -> list[Login]:
        with self._store.read() as connection:
            rows = connection.execute(LOGINS.order_by(logins.c.seen_at.desc()))
            return [login for row in rows if (login := Login(*row)).is_live]

    def end(self, id: str) -> None:
        with self._store.write() as tx:
            tx.execute(delete(logins).where(logins.c.id == id))

    def device_proof(self, user_name: str, device: str) -> str:
        """What a browser shows to prove that this user has logged in from it before."""
        key = site_secret(self._store, "devices").encode()
        return hmac.new(key, f"{user_name} {device}".encode(), sha256).hexdigest()
