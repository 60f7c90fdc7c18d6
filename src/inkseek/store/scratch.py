"""Folders for a command's work in progress. What a killed command left, the next one removes."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = ".inkseek-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """It is in use while the file beside it is locked, and the system unlocks that if the process dies."""
    remove_abandoned(parent)
    lock = parent / f"{PREFIX}{secrets.token_hex(8)}.lock"
    with _owning(lock, blocking=True) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def remove_abandoned(parent: Path) -> None:
    for lock in parent.glob(f"{PREFIX}*.lock"):
        with suppress(OSError), _owning(lock, blocking=False):  # in use, or another user's
            pass


@contextmanager
def _owning(lock: Path, *, blocking: bool) -> Iterator[Path]:
    """Gives the lock's folder, and removes both afterwards."""
    held, folder = FileLock(lock, thread_local=False, blocking=blocking), lock.with_suffix(".partial")
    held.acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
        with suppress(OSError):
            lock.unlink()
