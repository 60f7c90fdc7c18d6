"""What is wrong with a site, for its operator. No finding holds a password."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Literal

from msgspec import Struct

from inkseek.app.inkseek import Inkseek
from inkseek.articles.corpus import ArticleCorpus
from inkseek.errors import InkseekError, Unavailable
from inkseek.indexing.faults import faults
from inkseek.limits import MB
from inkseek.schema.definition import ARTICLES, Definition
from inkseek.search.engine import Plan
from inkseek.search.query import EVERYTHING
from inkseek.settings import Settings
from inkseek.store import Store
from inkseek.store.disk import FULL_BYTES, LOW_BYTES
from inkseek.store.redis import Redis


class Finding(Struct):
    part: str
    state: Literal["ok", "warning", "failed"]
    detail: str


def examine(settings: Settings) -> list[Finding]:
    """A thorough look, which reads the whole of an SQLite database."""
    findings = [_disk(settings), *(_probed(part, probe) for part, probe in service_probes(settings).items())]
    try:
        with Inkseek(settings) as app:
            findings.append(_probed("database", partial(_database, app.store)))
            findings += _indexes(app)
            findings += (_vectors(app, each) for each in app.collections.live() if each.settings.semantic)
    except InkseekError as error:
        findings.append(Finding("database", "failed", str(error)))
    return findings


def current_problems(app: Inkseek) -> dict[str, str]:
    """A quick look at a running site: what is wrong, by the name of the part."""
    try:
        stuck = [fault for fault in faults(app.store) if fault.engine in app.indexer.updaters]
    except InkseekError as error:
        return {"database": str(error)}
    found = {"indexer": stuck[0].reason} if stuck else {}
    if (disk := _disk(app.settings)).state == "failed":
        found["disk"] = disk.detail
    for engine, part in index_parts(app.settings).items():
        try:
            app.indexer.lag(app.collections.get(ARTICLES), engine)
            if part == "redis":
                _redis(app.settings)
        except InkseekError as error:
            found[part] = str(error)
    if problem := app.semantic.problem():
        found["semantic search"] = problem
    return found


def index_parts(settings: Settings) -> dict[str, str]:
    """By engine, what to blame when it fails."""
    return {
        "search": "search server" if settings.search_url else "search index",
        "suggest": "redis" if settings.redis_url else "suggestion index",
    }


def service_probes(settings: Settings) -> dict[str, Callable[[], str]]:
    """For Redis and the search server, where set: a call that says what answers, or raises why not."""
    probes = {"redis": (settings.redis_url, _redis), "search server": (settings.search_url, _search_server)}
    return {part: partial(probe, settings) for part, (url, probe) in probes.items() if url}


def check_at_start(settings: Settings, say: Callable[[str], object]) -> None:
    """A wrong setting or server version raises. An outage is only told of: pages are served through it."""
    for probe in service_probes(settings).values():
        try:
            probe()
        except Unavailable as error:
            say(f"Starting all the same: {error}")


def _probed(part: str, probe: Callable[[], str]) -> Finding:
    try:
        return Finding(part, "ok", probe())
    except InkseekError as error:
        return Finding(part, "failed", str(error))


def _disk(settings: Settings) -> Finding:
    free = shutil.disk_usage(settings.data).free
    if free < FULL_BYTES:
        return Finding("disk", "failed", f"The disk of {settings.data} is full, so nothing can be saved.")
    state: Literal["ok", "warning"] = "ok" if free > LOW_BYTES else "warning"
    return Finding("disk", state, f"{free // MB:,} MB free in {settings.data}")


def _redis(settings: Settings) -> str:
    with closing(Redis(settings, timeout=2)) as redis:
        # A write, because a replica or a full Redis answers PING too.
        redis.call("SET", f"{settings.namespace}:probe", 1, "EX", 1)
        return f"Redis at {redis.address}"


def _search_server(settings: Settings) -> str:
    from inkseek.search.engines.elasticsearch.cluster import Cluster

    with closing(Cluster(settings)) as cluster:
        return " ".join(cluster.product)


def _database(store: Store) -> str:
    with store.read() as connection:
        if not store.is_sqlite:
            return f"PostgreSQL {connection.exec_driver_sql('SHOW server_version').scalar_one()}"
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
    if verdict != "ok":
        raise Unavailable(f"The SQLite database is damaged ({verdict.splitlines()[-1]}). Restore a backup.")
    return "SQLite, intact"


def _indexes(app: Inkseek) -> Iterator[Finding]:
    stuck = {(fault.engine, fault.uid): fault.reason for fault in faults(app.store)}
    for definition in app.collections.live():
        for engine in app.indexer.updaters:
            part = f"{engine} index of {definition.name}"
            try:
                lag = app.indexer.lag(definition, engine)
                if lag is not None:
                    app.indexer.updaters[engine].engine.index(definition.uid).verify()
                if lag == 0:
                    yield Finding(
                        part, "ok", _contents(app, definition) if engine == "search" else "up to date"
                    )
                elif reason := stuck.get((engine, definition.uid)) or stuck.get((engine, "")):
                    yield Finding(part, "failed", reason)
                else:
                    behind = "Not built yet" if lag is None else f"{lag:,} changes behind"
                    yield Finding(part, "warning", f"{behind}. A server, or `inkseek reindex`, sees to that.")
            except InkseekError as error:
                yield Finding(part, "failed", str(error))


def _vectors(app: Inkseek, definition: Definition) -> Finding:
    part = f"vectors of {definition.name}"
    try:
        app.semantic.check()
        progress = app.semantic.progress(definition)
    except InkseekError as error:
        return Finding(part, "failed", str(error))
    if progress.is_complete:
        return Finding(part, "ok", f"{progress.total:,} documents, up to date")
    return Finding(
        part, "warning", f"{progress.done:,} of {progress.total:,} documents. A server embeds the rest."
    )


def _contents(app: Inkseek, definition: Definition) -> str:
    """An index that claims to be up to date must hold as many documents as the store."""
    before = app.store.position(definition.topic)
    index = app.search_engine.index(definition.uid)
    is_current = (index.position(definition) or 0) >= before
    indexed = index.searcher().search(Plan(EVERYTHING, size=0)).total
    corpus = ArticleCorpus(app.store) if definition.uid == ARTICLES else app.collections
    stored = corpus.count(definition)
    if indexed != stored and is_current and app.store.position(definition.topic) == before:
        raise Unavailable(f"It holds {indexed:,} documents, not {stored:,}. Run `inkseek reindex`.")
    return f"{indexed:,} documents, up to date"
