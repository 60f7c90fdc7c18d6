"""Draws formulas and diagrams in a child process, which ends when it has had no work for a few seconds.

So a web worker never holds their libraries. And a formula that overflows the stack, a macro that expands
without end or a diagram whose layout takes minutes costs only the child its life.
"""

import atexit
import faulthandler
import json
import signal
import sys
import threading
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, cast

from inkseek import limits

IDLE_SECONDS = 5  # outlasts the pauses of an import, and those of an author who types beside the preview


class Typesetter:
    def __init__(self) -> None:
        self._child: Popen[str] | None = None
        self._lock = threading.Lock()

    def formulas(self, sources: list[tuple[str, bool]], macros: dict[str, str]) -> list[str] | None:
        """MathML for each TeX source and whether it is a block, or None if the child died of them."""
        return cast("list[str] | None", self._ask("formulas", sources, macros))

    def diagram(self, source: str) -> dict[str, str] | None:
        """Either `svg` or `error`, or None if the child died of it."""
        return cast("dict[str, str] | None", self._ask("diagram", source))

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with suppress(OSError), child:
                pass  # leaving the block closes the pipes and reaps the process

    def _ask(self, *request: object) -> Any:
        with self._lock:
            # A child that was there before may have just ended of idleness, so a new one gets a try too.
            for _ in range(2 if self._child else 1):
                self._child = child = self._child or _start()
                with suppress(OSError, ValueError):
                    print(json.dumps(request), file=child.stdin, flush=True)
                    return json.loads(cast("IO[str]", child.stdout).readline())
                self.close()
        return None


def _start() -> Popen[str]:
    return Popen([sys.executable, "-P", __file__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)


def _formulas(sources: list[tuple[str, bool]], macros: dict[str, str]) -> list[str]:
    from math_core import LatexToMathML

    converter = LatexToMathML(
        macros=macros,
        continue_on_error=True,
        allow_unreliable_rendering=True,
        global_group=True,  # a \newcommand holds for the rest of the article
        id_prefix="ink-equation-",
    )
    return converter.convert_all([(tex, is_block) for tex, is_block in sources])


def _diagram(source: str) -> dict[str, str]:
    import mmdr

    try:
        return {"svg": mmdr.render(source).svg()}
    except ValueError as error:
        return {"error": str(error)}


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.DRAWING_BYTES, limits.DRAWING_BYTES))
    # This timer needs no help from the interpreter, so it also ends a library that never returns.
    end_after = faulthandler.dump_traceback_later
    while line := sys.stdin.readline():
        end_after(limits.DRAWING_SECONDS, exit=True)
        job, *arguments = json.loads(line)
        print(json.dumps(_formulas(*arguments) if job == "formulas" else _diagram(*arguments)), flush=True)
        end_after(IDLE_SECONDS, exit=True)


TYPESETTER = Typesetter()
atexit.register(TYPESETTER.close)

if __name__ == "__main__":
    _serve()
