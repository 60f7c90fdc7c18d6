"""How a process looks after its memory."""

import atexit
import ctypes
import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from glibc's malloc.h
NO_GLIBC = (AttributeError, OSError, TypeError)  # other systems have other allocators
TRIM_SECONDS = 5
OBJECTS_BETWEEN_COLLECTIONS = 50_000
USUAL_THRESHOLDS = gc.get_threshold()


def collect_seldom() -> None:
    """Loading modules and documents makes many objects but few cycles, and at exit none is worth finding."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def settle() -> None:
    """Once a server has started: never scan its start-up objects again, and collect new ones as usual."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*USUAL_THRESHOLDS)


def return_unused() -> None:
    """Give the system back what a finished job took."""
    gc.collect()
    with suppress(*NO_GLIBC):
        ctypes.CDLL(None).malloc_trim(0)


def keep_heap_small() -> None:
    """glibc would give each thread a heap of its own, keep large buffers in them, and return no gaps."""
    with suppress(*NO_GLIBC):
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 2)
        libc.mallopt(M_MMAP_THRESHOLD, 512 * 1024)
        threading.Thread(target=_trim_regularly, args=(libc.malloc_trim,), name="heap", daemon=True).start()


def _trim_regularly(trim: Callable[[int], int]) -> None:
    while True:
        time.sleep(TRIM_SECONDS)
        trim(0)
