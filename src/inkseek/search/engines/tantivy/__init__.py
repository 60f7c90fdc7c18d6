"""The embedded engine: a folder of tantivy files for each collection."""

from collections import defaultdict
from pathlib import Path

from inkseek.idle_cache import IdleCache
from inkseek.search.engines.tantivy.checksums import Checksums
from inkseek.search.engines.tantivy.index import TantivyIndex


class TantivyEngine:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._indexes = IdleCache(self._open)
        self._checksums: defaultdict[str, Checksums] = defaultdict(Checksums)  # these outlast an idle spell

    def index(self, uid: str) -> TantivyIndex:
        return self._indexes.get(uid)

    def uids(self) -> set[str]:
        return {folder.name for folder in self._folder.glob("*") if folder.is_dir()}

    def close(self) -> None:
        self._indexes.clear()

    def _open(self, uid: str) -> TantivyIndex:
        if uid not in self._checksums:
            # A new uid often replaces an old one, whose deleted files this process may still have mapped.
            for known in self._indexes.values():
                known.release_if_dropped()
        return TantivyIndex(self._folder / uid, self._checksums[uid])
