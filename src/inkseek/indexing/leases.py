"""Keeps a second node, or another site, away from services that it would corrupt.

A running site leaves its name on each service and renews it. This lease lapses soon after the site stops, so
nobody has to clean up after a crash or a move.
"""

import socket
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Protocol, runtime_checkable

from sqlalchemy import select

from inkseek.errors import Conflict, InkseekError, Unavailable
from inkseek.settings import Settings
from inkseek.store import Store
from inkseek.store.redis import Redis
from inkseek.store.tables.log import log_head, node_claim

LASTS_SECONDS = 8
RENEWAL_SECONDS = 2
NEVER = -float("inf")

ALL_THREE = "Several nodes need the same database_url, search_url, redis_url and namespace"


@runtime_checkable
class Leasable(Protocol):
    def lease(self, name: str, seconds: float, /) -> str:
        """Take or renew the lease for that long, unless another has it. Gives its holder's name."""


class Leases:
    def __init__(self, store: Store, search_engine: object) -> None:
        self._store = store
        self._settings = store.settings
        self._search_engine = search_engine
        self._renewed_at = NEVER

    def renew(self) -> None:
        """Raises Conflict if another node or site is at work. A service that is down is passed over."""
        if time.monotonic() - self._renewed_at > RENEWAL_SECONDS:
            self._lease_all(LASTS_SECONDS)
            self._renewed_at = time.monotonic()

    def close(self) -> None:
        """If other processes of this site still run, they take it again at their next renewal."""
        if self._renewed_at > NEVER:
            with suppress(InkseekError):
                self._lease_all(0)

    def _lease_all(self, seconds: float) -> None:
        for place, name, refusal in self._places:
            with suppress(Unavailable):
                if place.lease(name, seconds) != name:
                    raise Conflict(refusal)

    @cached_property
    def _places(self) -> list[tuple[Leasable, str, str]]:
        settings = self._settings
        places: list[tuple[Leasable, str, str]] = []
        if self._store.is_sqlite:
            site = _node_name(settings)
        else:
            with self._store.read() as connection:
                site = connection.execute(select(log_head.c.store_id)).scalar_one()
            name = settings.namespace if settings.search_url and settings.redis_url else _node_name(settings)
            places.append(
                (DatabaseLease(self._store), name, f"Another node runs on this database. {ALL_THREE}.")
            )
        taken = f"Another node or site uses the namespace {settings.namespace!r} on"
        advice = f"{ALL_THREE}; a different site needs its own namespace."
        if settings.redis_url:
            places.append((RedisLease(Redis(settings)), site, f"{taken} this Redis. {advice}"))
        if isinstance(self._search_engine, Leasable):
            places.append((self._search_engine, site, f"{taken} this search server. {advice}"))
        return places


def _node_name(settings: Settings) -> str:
    return f"{socket.gethostname()}:{settings.data.resolve()}"


class DatabaseLease:
    def __init__(self, store: Store) -> None:
        self._store = store

    def lease(self, name: str, seconds: float) -> str:
        now = datetime.now(UTC)
        with self._store.write(lock="claim") as transaction:
            holder = transaction.connection.scalar(select(node_claim.c.name).where(node_claim.c.until > now))
            if holder not in (None, name):
                return str(holder)
            transaction.execute(node_claim.delete())
            transaction.insert(node_claim, [{"name": name, "until": now + timedelta(seconds=seconds)}])
        return name


class RedisLease:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._key = f"{redis.namespace}:claim"

    def lease(self, name: str, seconds: float) -> str:
        _, holder = self._redis.transaction(
            [("SET", self._key, name, "NX", "EX", LASTS_SECONDS), ("GET", self._key)]
        )
        if holder.decode() == name:
            self._redis.call("PEXPIRE", self._key, int(seconds * 1000))
        return str(holder.decode())
