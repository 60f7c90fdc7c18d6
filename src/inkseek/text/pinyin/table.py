"""The table of readings: derived once into the user's cache folder, then mapped by every process."""

import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

from filelock import FileLock
from marisa_trie import BytesTrie


@cache
def table() -> BytesTrie:
    trie = BytesTrie()
    try:
        path = _cache_folder() / f"pinyin-{_fingerprint():08x}.marisa"
        if not path.exists():
            _save(path)
        trie.mmap(str(path))
    except (OSError, RuntimeError):  # a service may have no home to write to
        trie.frombytes(_derive())
    return trie


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inkseek"


def _fingerprint() -> int:
    """Changes with anything that the table is made from."""
    here = Path(__file__).parent
    sources = (here / "build_table.py", here / "overrides.py", here.parent / "fold.py")
    pypinyin = find_spec("pypinyin")
    assert pypinyin and pypinyin.origin
    return crc32(b"".join(path.read_bytes() for path in (*sources, Path(pypinyin.origin))))


def _save(path: Path) -> None:
    """Deriving it takes much memory, so of all who miss it at once, only the first does."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with (draft := path.with_suffix(".new")).open("wb") as file:
                file.write(_derive())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)


def _derive() -> bytes:
    command = [sys.executable, "-P", "-m", "inkseek.text.pinyin.build_table"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
