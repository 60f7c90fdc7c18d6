"""A memory cap that the kernel enforces, on all the processes that are started under it."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.processes import MB


class MemoryCap:
    """It needs root and version 1 of cgroups. Mapped files count too, and there is no swap."""

    def __init__(self, megabytes: int) -> None:
        own = re.search(r":memory:/(.*)", Path("/proc/self/cgroup").read_text())
        if not own:
            raise RuntimeError("This machine has no memory cgroup of version 1")
        self._outside = Path("/sys/fs/cgroup/memory") / own[1]
        self._group = self._outside / f"inkseek-{os.getpid()}"
        self._bytes = megabytes * MB

    def __enter__(self) -> "MemoryCap":
        self._group.mkdir()
        (self._group / "memory.limit_in_bytes").write_text(str(self._bytes))
        (self._group / "memory.swappiness").write_text("0")
        return self

    def __exit__(self, *_: object) -> None:
        while (self._group / "cgroup.procs").read_text():
            time.sleep(0.1)
        self._group.rmdir()

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Processes that are started in this block stay under the cap."""
        (self._group / "cgroup.procs").write_text(str(os.getpid()))
        try:
            yield
        finally:
            (self._outside / "cgroup.procs").write_text(str(os.getpid()))

    def kills(self) -> int:
        return int(re.search(r"oom_kill (\d+)", (self._group / "memory.oom_control").read_text())[1])
