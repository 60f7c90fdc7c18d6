"""Imports of uploaded files. Each runs in a process of its own, so that readers' pages stay quick."""

import secrets
import shutil
import threading
import time
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import delete, select, update

from inkseek.app.jobs import start_job
from inkseek.errors import Conflict, InkseekError, StorageFull
from inkseek.importers.report import dumps
from inkseek.media.files import safe_name
from inkseek.messages import Message, message_of
from inkseek.processes import Job
from inkseek.store.scratch import scratch_folder
from inkseek.store.tables.editing import import_jobs

if TYPE_CHECKING:
    from inkseek.app import Inkseek

KEPT = 5
PROGRESS_SECONDS = 0.3
HEARTBEAT_SECONDS = 5
GIVEN_UP_AFTER = timedelta(minutes=1)  # with no heartbeat, as when the server was stopped


class ImportJob(Struct):
    id: str
    name: str
    lang: str
    dry_run: bool
    started_at: datetime
    alive_at: datetime
    state: Literal["running", "finished", "failed", "interrupted"] = "running"
    done: int = 0
    total: int = 0
    report: str = ""  # as `importers.report.dumps` writes it


class ImportJobs:
    def __init__(self, app: "Inkseek") -> None:
        self._app = app

    def recent(self) -> list[ImportJob]:
        with self._app.store.read() as connection:
            rows = connection.execute(select(import_jobs).order_by(import_jobs.c.started_at.desc()))
            jobs = [msgspec.convert(row, ImportJob, from_attributes=True) for row in rows]
        for job in jobs:
            if job.state == "running" and datetime.now(UTC) - job.alive_at > GIVEN_UP_AFTER:
                job.state = "interrupted"
        return jobs

    def start(
        self, name: str, upload: IO[bytes], *, lang: str = "", dry_run: bool = False, prune: bool = False
    ) -> None:
        now = datetime.now(UTC)
        job = ImportJob(secrets.token_hex(8), safe_name(name), lang, dry_run, now, now)
        with ExitStack() as cleanup:
            with self._app.store.write(lock="import jobs") as tx:
                earlier = self.recent()
                if any(each.state == "running" for each in earlier):
                    raise Conflict(Message("Another import is still running."))
                file = self._receive(job.name, upload, cleanup)
                forgotten = [each.id for each in earlier[KEPT - 1 :]]
                tx.execute(delete(import_jobs).where(import_jobs.c.id.in_(forgotten)))
                tx.insert(import_jobs, [msgspec.structs.asdict(job)])
            watched = job, start_job(self._app, _run, job.id, file, prune), cleanup.pop_all()
        threading.Thread(target=self._watch, args=watched, name="import job", daemon=True).start()

    def run(self, id: str, file: Path, prune: bool) -> None:
        """The child's part."""
        from inkseek.importers.options import ImportOptions
        from inkseek.importers.run import run_import

        job = next(each for each in self.recent() if each.id == id)
        noted_at = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal noted_at
            if time.monotonic() - noted_at > PROGRESS_SECONDS or done == total:
                self._note(id, done=done, total=total)
                noted_at = time.monotonic()

        try:
            report = run_import(
                self._app, file, ImportOptions(dry_run=job.dry_run, lang=job.lang, prune=prune), progress
            )
            self._note(id, state="finished", report=dumps(report))
        except (InkseekError, OSError) as error:
            self._note(id, state="failed", report=dumps(message_of(error)))

    def _receive(self, name: str, upload: IO[bytes], cleanup: ExitStack) -> Path:
        try:
            file = cleanup.enter_context(scratch_folder(self._app.settings.data)) / name
            with file.open("wb") as stream:
                shutil.copyfileobj(upload, stream)
        except OSError as error:
            raise StorageFull(f"The upload could not be saved: {error.strerror}.") from None
        return file

    def _watch(self, job: ImportJob, child: Job, cleanup: ExitStack) -> None:
        while not wait([child.outcome], HEARTBEAT_SECONDS).done:
            with suppress(InkseekError):
                self._note(job.id, alive_at=datetime.now(UTC))
        child.stop()
        cleanup.close()
        with suppress(InkseekError):
            self._note(job.id, state="interrupted")

    def _note(self, id: str, **values: Any) -> None:
        with self._app.store.write() as tx:
            tx.execute(update(import_jobs).filter_by(id=id, state="running").values(values))


def _run(app: "Inkseek", id: str, file: Path, prune: bool) -> None:
    ImportJobs(app).run(id, file, prune)
