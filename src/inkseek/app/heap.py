"""Keeps a long-lived process from holding on to memory that it used once."""

import ctypes
from contextlib import suppress

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8


def keep_heap_small() -> None:
    """glibc would give each thread a heap of its own, and learn to keep large buffers in them."""
    with suppress(AttributeError, OSError, TypeError):  # other systems have other allocators
        tune = ctypes.CDLL(None).mallopt
        tune(M_ARENA_MAX, 2)
        tune(M_MMAP_THRESHOLD, 512 * 1024)
