"""Brings a store's tables up to this release's format."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from inkseek.errors import Conflict
from inkseek.store.database import Store

FOLDER = Path(__file__).parent
# Read from the file names, because importing Alembic costs every start time and memory.
REVISIONS = sorted(file.name.partition("_")[0] for file in FOLDER.glob("versions/[0-9]*.py"))
LATEST = REVISIONS[-1]


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def refuse_newer(revision: str | None) -> None:
    if revision is not None and revision not in REVISIONS:
        raise Conflict(
            f"This data was written by a newer release of Inkseek (format {revision}; "
            f"this release reads up to {LATEST}). Upgrade Inkseek to open it."
        )


def migrate(store: Store, back_up: Callable[[str], object], target: str = LATEST) -> None:
    """Create or upgrade the tables. Before existing data changes, `back_up` gets its revision."""
    if _revision(store) == target:
        return
    from filelock import FileLock

    with FileLock(store.settings.data / "migration.lock"):
        if (revision := _revision(store)) not in (None, target):
            back_up(str(revision))
        if store.is_sqlite:
            store.disk.make_shrinkable()
            with store.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL").close()
        with store.write(lock="migration") as transaction:
            upgrade(transaction.connection, target)


def upgrade(connection: Connection, target: str = LATEST) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, target)


def _revision(store: Store) -> str | None:
    with store.read() as connection:
        revision = stored_revision(connection)
    refuse_newer(revision)
    return revision
