"""An index as two Redis keys: a sorted set whose scores are all 0, and a hash.

Redis evicts and loses whole keys, and a missing key reads as an empty one. So each holds a sentinel
(`WITNESS`) that only a rebuild writes. Every read asks for it too, and so notices a lost key.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from secrets import token_hex

from inkseek.settings import Settings
from inkseek.store.redis import Command, Redis
from inkseek.suggest.stores.base import Draft, Range, Records, missing

WITNESS = b""
READ_SECONDS = 1
WRITE_SECONDS = 20
AT_ONCE = 2000  # values in one command, so that other clients wait only milliseconds


class RedisStores:
    def __init__(self, settings: Settings) -> None:
        self.reader = Redis(settings, READ_SECONDS)
        self.writer = Redis(settings, WRITE_SECONDS)
        self.registry = f"{settings.namespace}:suggest"  # the set of uids

    def open(self, uid: str) -> "RedisStore":
        return RedisStore(self, uid)

    def uids(self) -> set[str]:
        return {uid.decode() for uid in self.reader.call("SMEMBERS", self.registry)}

    def close(self) -> None:
        self.reader.close()
        self.writer.close()


class RedisStore:
    def __init__(self, stores: RedisStores, uid: str) -> None:
        self._reader, self._writer, self._registry = stores.reader, stores.writer, stores.registry
        self._uid = uid
        self._members = f"{stores.registry}:{uid}:members"
        self._records = f"{stores.registry}:{uid}:records"
        self._drafts = f"{stores.registry}:{uid}:drafts"  # the set of keys that a rebuild is filling

    def get(self, names: Sequence[bytes]) -> list[bytes | None]:
        return self._read(names, ())[0]

    def scan(self, ranges: Sequence[Range]) -> list[list[bytes]]:
        return self._read((), ranges)[1]

    def get_or_scan(self, requests: Sequence[tuple[bytes, Range]]) -> list[bytes | list[bytes]]:
        records, scans = self._read([name for name, _ in requests], [bounds for _, bounds in requests])
        return [record or members for record, members in zip(records, scans, strict=True)]

    def _read(
        self, names: Sequence[bytes], ranges: Sequence[Range]
    ) -> tuple[list[bytes | None], list[list[bytes]]]:
        commands: list[Command] = [
            ("ZRANGEBYLEX", self._members, b"[" + start, b"(" + stop, "LIMIT", 0, limit)
            for start, stop, limit in ranges
        ]
        commands += ("ZSCORE", self._members, WITNESS), ("HMGET", self._records, *names, WITNESS)
        *scans, witness, records = self._reader.pipeline(commands)
        if witness is None or records.pop() is None:
            raise missing()
        return records, scans

    def write(
        self, added: Sequence[bytes], removed: Sequence[bytes], records: Records, deleted: Sequence[bytes]
    ) -> None:
        self._writer.transaction(
            [
                *_commands("ZREM", self._members, removed),
                *_adding(self._members, added),
                *_commands("HDEL", self._records, deleted),
                *_putting(self._records, records),
            ]
        )

    @contextmanager
    def replace(self) -> Iterator[Draft]:
        """The draft's keys never expire, because `volatile-lru` would evict them as it does the cache."""
        draft = _Draft(self._writer, f"{self._registry}:{self._uid}:draft-{token_hex(8)}")
        self._remove_drafts()  # of a rebuild that was killed
        try:
            self._writer.transaction(
                [("SADD", self._registry, self._uid), ("SADD", self._drafts, draft.members, draft.records)]
            )
            draft.add([WITNESS])
            draft.put({WITNESS: b"1"})
            yield draft
            self._writer.transaction(
                [
                    ("UNLINK", self._members, self._records),  # RENAME would free them while all wait
                    ("RENAME", draft.members, self._members),
                    ("RENAME", draft.records, self._records),
                    ("SADD", self._registry, self._uid),
                ]
            )
        finally:
            keys = draft.members, draft.records
            self._writer.pipeline([("UNLINK", *keys), ("SREM", self._drafts, *keys)])

    def verify(self) -> None:
        self._read((), ())

    def drop(self) -> None:
        self._remove_drafts()
        # A full Redis refuses any transaction, even one that only makes room.
        self._writer.pipeline([("UNLINK", self._members, self._records), ("SREM", self._registry, self._uid)])

    def _remove_drafts(self) -> None:
        self._writer.call("UNLINK", self._drafts, *self._writer.call("SMEMBERS", self._drafts))


class _Draft:
    def __init__(self, redis: Redis, name: str) -> None:
        self._redis = redis
        self.members, self.records = f"{name}:members", f"{name}:records"

    def add(self, members: Sequence[bytes]) -> None:
        for command in _adding(self.members, members):
            self._redis.call(*command)

    def put(self, records: Records) -> None:
        for command in _putting(self.records, records):
            self._redis.call(*command)


def _adding(key: str, members: Sequence[bytes]) -> Iterator[Command]:
    scored = [b"0"] * (2 * len(members))
    scored[1::2] = members
    return _commands("ZADD", key, scored)


def _putting(key: str, records: Records) -> Iterator[Command]:
    return _commands("HSET", key, list(chain.from_iterable(records.items())))


def _commands(verb: str, key: str, values: Sequence[bytes]) -> Iterator[Command]:
    for start in range(0, len(values), AT_ONCE):
        yield (verb, key, *values[start : start + AT_ONCE])
