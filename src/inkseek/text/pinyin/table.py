"""The table of readings: derived once into the user's cache folder, then mapped by every process."""

import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from zlib import crc32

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
    sources = (here / "building.py", here / "overrides.py", here.parent / "fold.py")
    pypinyin = find_spec("pypinyin")
    assert pypinyin and pypinyin.origin
    return crc32(b"".join(path.read_bytes() for path in (*sources, Path(pypinyin.origin))))


def _save(path: Path) -> None:
    """Processes may race to do this: each writes the same bytes, and renames them into place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{token_hex(4)}")
    try:
        with draft.open("wb") as file:
            file.write(_derive())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _derive() -> bytes:
    command = [sys.executable, "-P", "-m", "inkseek.text.pinyin.building"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
