"""Stops a search whose work shows only while it runs, so that no estimate could have refused it."""

from collections.abc import Callable
from contextvars import ContextVar
from time import thread_time
from typing import TypeVar

from inkseek import limits
from inkseek.errors import OverBudget

T = TypeVar("T")


class _Allowance:
    started: float | None = None  # at the first check, since most searches have none


_current = ContextVar[_Allowance | None]("allowance", default=None)


def within_allowance(search: Callable[[], T]) -> T:
    token = _current.set(_Allowance())
    try:
        return search()
    finally:
        _current.reset(token)


def check_allowance(advice: str) -> None:
    """It counts this thread's CPU time, so a busy machine refuses no more than an idle one."""
    if not (allowance := _current.get()):
        return
    allowance.started = allowance.started or thread_time()
    if (thread_time() - allowance.started) * 1000 > limits.REQUEST_MILLISECONDS:
        raise OverBudget(
            f"Without a write key, a request may take at most {limits.REQUEST_MILLISECONDS} ms of work, "
            f"and this one needs more. {advice}."
        )
