"""The embedded engine: a folder of tantivy files for each collection."""

from pathlib import Path

from inkseek.search.engines.tantivy.index import TantivyIndex


class TantivyEngine:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._indexes: dict[str, TantivyIndex] = {}

    def index(self, uid: str) -> TantivyIndex:
        if uid not in self._indexes:
            # A new uid often replaces an old one, whose deleted files this process may still have mapped.
            for known in list(self._indexes.values()):
                known.release_if_dropped()
            self._indexes.setdefault(uid, TantivyIndex(self._folder / uid))
        return self._indexes[uid]

    def uids(self) -> set[str]:
        return {folder.name for folder in self._folder.glob("*") if folder.is_dir()}
