"""A store that is ready for use."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from inkseek.settings import Settings
from inkseek.store.database import Store
from inkseek.store.migrations import migrate


@contextmanager
def opened_store(settings: Settings) -> Iterator[Store]:
    """With its tables in this release's format. Older ones are backed up, then migrated."""
    with closing(Store(settings)) as store:
        migrate(store, partial(_back_up, store))
        yield store


def _back_up(store: Store, revision: str) -> None:
    """It is the way back to the old release, so it is packed as every release can read it."""
    from inkseek.store.backup import write_backup

    write_backup(store, store.settings.data / f"before-migration-{revision}.backup", zstd=False)
