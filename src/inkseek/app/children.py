"""Jobs that run in a process of their own: the indexer, the build of a large index, and an uploaded import.

The settings arrive on standard input, where no process list shows them. The child ends when that pipe closes,
so it never outlives its parent.
"""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen

import msgspec

from inkseek.app.heap import collect_seldom, keep_heap_small, keep_paged_out
from inkseek.errors import InkseekError
from inkseek.settings import Settings

NICENESS = 4  # on a busy core, readers come first


def start_indexer(settings: Settings) -> Popen[str]:
    """Terminate it to let it finish its step."""
    return _start(settings, "index")


def start_build(settings: Settings, engine: str, uid: str) -> Popen[str]:
    """If it fails, its output says why."""
    return _start(settings, "build", engine, uid, stdout=PIPE)


def start_import(settings: Settings, job: str) -> Popen[str]:
    return _start(settings, "import", job)


def _start(settings: Settings, *arguments: str, stdout: int | None = None) -> Popen[str]:
    command = [sys.executable, "-P", "-m", __name__, *arguments]
    child = Popen(command, stdin=PIPE, stdout=stdout, encoding="utf-8")
    print(msgspec.json.encode(settings, enc_hook=str).decode(), file=child.stdin, flush=True)
    return child


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(job: str, *arguments: str) -> None:
    collect_seldom()
    from inkseek.app import Inkseek

    logging.basicConfig(format="%(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides
    with suppress(AttributeError):
        os.nice(NICENESS)
    line = sys.stdin.buffer.readline()
    settings = msgspec.json.decode(line, type=Settings, dec_hook=lambda _type, path: Path(path))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    keep_heap_small()
    try:
        with Inkseek(settings) as app:
            if job == "build":
                engine, uid = arguments
                keep_paged_out(settings.data / "indexes" / "search")
                app.indexer.feeders[engine].rebuild(uid)
            elif job == "import":
                from inkseek.app.import_jobs import ImportJobs

                ImportJobs(app).run(*arguments)
            else:
                stop = threading.Event()
                signal.signal(signal.SIGTERM, lambda *_: stop.set())
                app.indexer.run(stop)
    except (InkseekError, OSError) as error:
        print(error, file=sys.stdout if job == "build" else sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
