"""Changes gathered for one atomic write. Reading through them shows the store as it will be."""

from bisect import bisect_left
from collections.abc import Sequence

from inkseek.suggest.stores.base import EVERYTHING, Range, SuggestStore


class Pending:
    def __init__(self, store: SuggestStore, added: set[bytes], removed: set[bytes]) -> None:
        self._store = store
        self.added, self.removed = sorted(added - removed), sorted(removed - added)
        self.records: dict[bytes, bytes | None] = {}  # None deletes

    def get(self, names: Sequence[bytes]) -> list[bytes | None]:
        unchanged = [name for name in names if name not in self.records]
        stored = iter(self._store.get(unchanged) if unchanged else ())
        return [self.records[name] if name in self.records else next(stored) for name in names]

    def scan(self, ranges: Sequence[Range]) -> list[list[bytes]]:
        wider = [
            (start, stop, limit if limit == EVERYTHING else limit + len(within(self.removed, start, stop)))
            for start, stop, limit in ranges
        ]
        found = []
        for (start, stop, limit), stored in zip(
            ranges, self._store.scan(wider) if ranges else (), strict=True
        ):
            kept = set(stored).difference(within(self.removed, start, stop))
            members = sorted(kept.union(within(self.added, start, stop)))
            found.append(members if limit == EVERYTHING else members[:limit])
        return found

    def get_or_scan(self, requests: Sequence[tuple[bytes, Range]]) -> list[bytes | list[bytes]]:
        records = self.get([name for name, _ in requests])
        scans = iter(
            self.scan([bounds for (_, bounds), record in zip(requests, records, strict=True) if not record])
        )
        return [record or next(scans) for record in records]

    def commit(self) -> None:
        kept = {name: value for name, value in self.records.items() if value is not None}
        self._store.write(self.added, self.removed, kept, list(self.records.keys() - kept.keys()))


def within(members: list[bytes], start: bytes, stop: bytes) -> list[bytes]:
    return members[bisect_left(members, start) : bisect_left(members, stop)]
