"""The people who may use the admin."""

import re
import time
import unicodedata
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Connection, delete, func, select, update

from inkseek.accounts.digests import same
from inkseek.accounts.roles import KEY_HOLDER, Role, includes, read_role
from inkseek.accounts.site_secrets import site_secret
from inkseek.articles.bylines import Profile
from inkseek.articles.site import put_profile
from inkseek.articles.urls import tag_key
from inkseek.errors import BadInput, Conflict, Forbidden, NotFound
from inkseek.messages import Message
from inkseek.store import Store, Transaction
from inkseek.store.api_keys import end_keys
from inkseek.store.tables.accounts import logins, site_secrets, users
from inkseek.store.tables.keys import api_keys

NAME = re.compile(r"\w[\w.@+-]{0,99}")
TOTP_SECONDS = 30
LOCK = "users"  # held by every write that depends on which users and roles there are

USERS = select(users.c.name, users.c.totp_secret.is_not(None), *users.c["created_at", "role", "public_name"])
COUNT = select(func.count()).select_from(users)


class User(Struct, frozen=True):
    name: str
    has_totp: bool
    created_at: datetime
    role: Role
    public_name: str  # empty gives their posts no byline


def canonical_name(name: str) -> str:
    """Empty if nobody can have this name."""
    name = unicodedata.normalize("NFKC", name).strip().casefold()
    return name if NAME.fullmatch(name) else ""


def read_user(connection: Connection, name: str) -> User:
    if row := connection.execute(USERS.where(users.c.name == canonical_name(name))).first():
        return User(*row)
    raise NotFound(Message("There is no user called {name}.", name=name[:100]))


def is_public_name_taken(connection: Connection, name: str) -> bool:
    return tag_key(name) in map(tag_key, connection.scalars(select(users.c.public_name)))


class Users:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[User]:
        with self._store.read() as connection:
            return [User(*row) for row in connection.execute(USERS.order_by(users.c.name))]

    def get(self, name: str) -> User:
        with self._store.read() as connection:
            return read_user(connection, name)

    def add(self, name: str, password: str, role: Role = "owner", *, only_if_first: bool = False) -> User:
        from inkseek.accounts.passwords import hash_password

        if not (name := canonical_name(name)):
            raise BadInput(Message("A user name is 1 to 100 letters, digits or . @ + - _ with no spaces."))
        row = {
            "name": name,
            "password_hash": hash_password(password),
            "totp_step": 0,
            "role": read_role(role),
        }
        with self._store.write(lock=LOCK) as tx:
            is_first = not tx.execute(COUNT).scalar()
            if is_first and role != "owner":
                raise Conflict(Message("The first user must be an owner."))
            if only_if_first and not is_first:
                raise Forbidden(Message("This site has been set up already."))
            if tx.execute(USERS.where(users.c.name == name)).first():
                raise Conflict(Message("There is a user called {name} already.", name=name))
            # A blog of one person needs no bylines. An e-mail address never becomes one.
            public_name = name.partition("@")[0]
            if is_first or is_public_name_taken(tx.connection, public_name):
                public_name = ""
            tx.insert(users, [row | {"created_at": datetime.now(UTC), "public_name": public_name}])
            tx.execute(delete(site_secrets).where(site_secrets.c.name == "setup"))
            return read_user(tx.connection, name)

    def remove(self, name: str) -> None:
        """Their logins, keys and profile end. Their articles stay, with the bylines."""
        with self._store.write(lock=LOCK) as tx:
            user = read_user(tx.connection, name)
            _check_another_owner(tx, user.name)
            tx.execute(delete(users).where(users.c.name == user.name))
            end_keys(tx, api_keys.c.maker == user.name)
            put_profile(tx, user.public_name, Profile(""))

    def set_role(self, name: str, role: Role) -> None:
        """It holds from their next request on. Keys that the new role may not have end."""
        with self._store.write(lock=LOCK) as tx:
            name = read_user(tx.connection, name).name
            if read_role(role) != "owner":
                _check_another_owner(tx, name)
            tx.execute(update(users).where(users.c.name == name).values(role=role))
            if not includes(role, KEY_HOLDER):
                end_keys(tx, api_keys.c.maker == name)

    def setup_token(self) -> str | None:
        """The secret in the link that creates the first user. None once there is a user."""
        with self._store.read() as connection:
            if connection.scalar(COUNT):
                return None
        return site_secret(self._store, "setup")

    def check_password(self, name: str, password: str) -> User | None:
        from inkseek.accounts.passwords import matches

        with self._store.read() as connection:
            hashed = connection.scalar(
                select(users.c.password_hash).where(users.c.name == canonical_name(name))
            )
        return self.get(name) if matches(hashed, password) else None

    def set_password(self, name: str, password: str, *, keep_login: str = "") -> None:
        """Also ends the user's logins, since whoever knew the old password may hold one."""
        from inkseek.accounts.passwords import hash_password

        name, hashed = self.get(name).name, hash_password(password)
        with self._store.write() as tx:
            tx.execute(update(users).where(users.c.name == name).values(password_hash=hashed))
            _end_logins(tx, name, keep_login)

    def enable_totp(self, name: str, secret: str, code: str, *, keep_login: str = "") -> None:
        """The code proves that the user's authenticator has the secret."""
        if not re.fullmatch("[A-Z2-7]{32}", secret) or not (step := _step_of(secret, code)):
            raise BadInput(Message("That code is wrong. Check the phone's clock, and try the next one."))
        with self._store.write() as tx:
            tx.execute(update(users).where(users.c.name == name).values(totp_secret=secret, totp_step=step))
            _end_logins(tx, name, keep_login)

    def disable_totp(self, name: str) -> None:
        name = self.get(name).name
        with self._store.write() as tx:
            tx.execute(update(users).where(users.c.name == name).values(totp_secret=None))

    def use_code(self, name: str, code: str) -> bool:
        """Accepts each code once."""
        with self._store.write() as tx:
            secret = tx.execute(select(users.c.totp_secret).where(users.c.name == name)).scalar()
            step = _step_of(secret, code) if secret else 0
            unused = update(users).where(users.c.name == name, users.c.totp_step < step)
            return tx.execute(unused.values(totp_step=step)).rowcount == 1


def _check_another_owner(tx: Transaction, name: str) -> None:
    if not tx.execute(COUNT.where(users.c.role == "owner", users.c.name != name)).scalar():
        raise Conflict(Message("{name} is the last owner. Make someone else an owner first.", name=name))


def _end_logins(tx: Transaction, name: str, but: str) -> None:
    tx.execute(delete(logins).where(logins.c.user_name == name, logins.c.id != but))


def _step_of(secret: str, code: str) -> int:
    """The time step whose code this is, allowing for a clock that is one step off; else 0."""
    from pyotp.totp import TOTP

    typed = "".join(unicodedata.normalize("NFKC", code).split())
    now = int(time.time()) // TOTP_SECONDS
    steps = (now + 1, now, now - 1)
    return next((s for s in steps if same(typed, TOTP(secret).generate_otp(s))), 0)
