"""Moves a site's store, suggestions and search between the data folder and the services."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from inkseek.app.health import service_probes
from inkseek.app.inkseek import Inkseek
from inkseek.errors import BadInput, Conflict
from inkseek.settings import Settings, load_settings
from inkseek.store import Store
from inkseek.store.backup import restore_backup, write_backup
from inkseek.store.connections import SQLITE_FILE
from inkseek.store.locks import ProcessLock
from inkseek.store.scratch import scratch_folder

LEFT_BEHIND = "inkseek-before-move.db"


def move_site(
    old: Settings, urls: Mapping[str, str], *, overwrite: bool, say: Callable[[str], object]
) -> None:
    """The settings file changes last, so a move that fails leaves the site where it was."""
    for name, url in urls.items():
        if os.environ.get(variable := f"INKSEEK_{name.upper()}", url) != url:
            raise BadInput(f"{variable} would override the move. Put it in inkseek.toml, and unset it.")
    new = load_settings(old.data, **urls)
    for probe in service_probes(new).values():
        probe()
    with Inkseek(old) as source, Inkseek(new) as target:
        _refuse_if_served(source.store)
        position = source.store.position()
        if is_copied := new.database_url != old.database_url:
            say("Copying the site")
            _copy(source.store, target.store, overwrite)
        say("Building the indexes")
        target.indexer.catch_up()
        if is_copied and source.store.position() != position:
            raise Conflict("The site was written to during the move, so it stays. Move again with --force.")
    _write_settings(old.data / "inkseek.toml", urls)
    if new.database_url and not old.database_url:
        # Out of the way, so that a lost setting cannot bring the site's past back unnoticed.
        for file in old.data.glob(f"{SQLITE_FILE}*"):
            file.replace(file.with_name(file.name.replace(SQLITE_FILE, LEFT_BEHIND)))
        say(f"The old database is kept as {old.data / LEFT_BEHIND}")
    say(f"Moved. The new settings are in {old.data / 'inkseek.toml'}")


def _refuse_if_served(store: Store) -> None:
    """A server would go on writing to the old place. One that runs holds the indexer's lock."""
    lock = ProcessLock(store, "indexer")
    if not lock.acquire():
        raise Conflict("A server or another command is using this site. Stop it, then move.")
    lock.release()


def _copy(source: Store, target: Store, overwrite: bool) -> None:
    with scratch_folder(source.settings.data) as scratch:
        file = scratch / "site.backup"
        write_backup(source, file)
        restore_backup(target, file, overwrite=overwrite)


def _write_settings(file: Path, values: Mapping[str, str]) -> None:
    """Line by line, so that the file's comments stay."""
    lines = file.read_text("utf-8-sig").splitlines() if file.exists() else []
    replaced = re.compile(rf"""\s*["']?({"|".join(values)})["']?\s*=""")
    lines = [line for line in lines if not replaced.match(line)]
    lines += [f"{name} = {msgspec.json.encode(value).decode()}" for name, value in values.items() if value]
    draft = file.with_suffix(".new")
    draft.touch(mode=0o600)  # the URLs may hold passwords
    draft.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    draft.replace(file)
