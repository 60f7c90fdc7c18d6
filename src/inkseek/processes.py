"""The one way to run Python in a child process.

Calls and their results travel pickled, over pipes, so no process list shows a password. The child ends when
its input closes, so it never outlives its parent. A `multiprocessing` child does outlive a killed parent, and
would also run the main module of a program that uses the Python API.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from subprocess import PIPE, Popen
from typing import IO, Any, TypeVar, cast

from inkseek.errors import InkseekError, Unavailable

T = TypeVar("T")

ORPHAN_SECONDS = 30  # for a call that handles SIGTERM to finish, once the parent is gone


class ChildDied(Unavailable):
    """The process was killed, as when memory runs out, or it met a bug and printed the traceback."""


class Child:
    """A process that runs the calls it is given, in order. Its modules keep their state between calls."""

    def __init__(self, descriptors: Sequence[int] = ()) -> None:
        """The child inherits the open files in `descriptors`, under the same numbers."""
        command = [sys.executable, "-P", "-m", __name__]
        self._process = Popen(command, stdin=PIPE, stdout=PIPE, pass_fds=descriptors)
        self._calls = cast("IO[bytes]", self._process.stdin)
        self._unanswered: deque[Future[Any]] = deque()
        self._sending = threading.Lock()
        self._receiver = threading.Thread(target=self._receive, name="child's results", daemon=True)
        self._receiver.start()

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """The future raises the call's own InkseekError or OSError, or else ChildDied."""
        call, future = pickle.dumps((function, arguments)), Future[T]()
        with self._sending:
            self._unanswered.append(future)
            if self._calls.closed:
                self._fail_unanswered()
            else:
                with suppress(OSError):  # it has just died, which the receiver is about to see
                    _send(call, self._calls)
        return future

    def stop(self, seconds: float = 0) -> None:
        """Send SIGTERM, give the calls under way this long to return, and then kill."""
        self._process.terminate()
        wait(self._unanswered.copy(), seconds)
        self._process.kill()
        self._receiver.join()

    def _receive(self) -> None:
        with cast("IO[bytes]", self._process.stdout) as results, suppress(EOFError, pickle.UnpicklingError):
            while True:
                reply = pickle.load(results)
                _settle(self._unanswered.popleft(), reply)
        self._process.wait()
        with self._sending:
            with suppress(OSError):
                self._calls.close()
            self._fail_unanswered()

    def _fail_unanswered(self) -> None:
        while self._unanswered:
            error = ChildDied(f"A child process ended with status {self._process.returncode}.")
            self._unanswered.popleft().set_exception(error)


class Job(Child):
    """A child that is started for one call. Stop it once `outcome` is done."""

    def __init__(
        self, function: Callable[..., object], *arguments: object, descriptors: Sequence[int] = ()
    ) -> None:
        super().__init__(descriptors)
        self.outcome = self.submit(function, *arguments)


def _settle(future: Future[Any], reply: bytes) -> None:
    try:
        value, error = pickle.loads(reply)
    except Exception as unreadable:
        error = unreadable
    if error:
        future.set_exception(error)
    else:
        future.set_result(value)


def _send(pickled: bytes, pipe: IO[bytes]) -> None:
    """Pickled once more, so that the reader takes a whole message before it imports what that names."""
    pickle.dump(pickled, pipe)
    pipe.flush()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for a result
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), name="parent's calls", daemon=True).start()
    while call := calls.get():
        function, arguments = pickle.loads(call)
        result: tuple[object, Exception | None]
        try:
            result = function(*arguments), None
        except (InkseekError, OSError) as error:
            result = None, error
        try:
            _send(pickle.dumps(result), results)
        except OSError:  # the parent is gone
            os._exit(1)


def _listen(calls: SimpleQueue[bytes]) -> None:
    """It reads while a call runs, and so sees at once when the parent is gone."""
    # A copy of the input: at exit, Python would wait for the lock that this thread holds on sys.stdin.
    with os.fdopen(os.dup(0), "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            calls.put(pickle.load(pipe))
    calls.put(b"")
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(ORPHAN_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    _serve()
