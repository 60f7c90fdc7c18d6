"""Password hashing by Argon2id, in bounded memory."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from inkseek.errors import BadInput, RateLimited
from inkseek.messages import Message

SHORTEST, LONGEST = 8, 1000

# OWASP's recommended setting. One hash at a time, so many guesses at once cost only 19 MB and one core.
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
TURN = threading.Lock()
WAIT_SECONDS = 10


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise BadInput(
            Message("A password needs {least} to {most} characters.", least=SHORTEST, most=LONGEST)
        )
    with _turn():
        return HASHER.hash(_canonical(password))


def matches(hashed: str | None, password: str) -> bool:
    """Takes as long for an unknown user, so that timing does not tell which names exist."""
    with _turn():
        try:
            return HASHER.verify(hashed or _decoy(), _canonical(password)) and hashed is not None
        except VerificationError:
            return False


def _canonical(password: str) -> bytes:
    """Keyboards differ in how they compose accents and in the width of their letters."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


@cache
def _decoy() -> str:
    return HASHER.hash("")


@contextmanager
def _turn() -> Iterator[None]:
    if not TURN.acquire(timeout=WAIT_SECONDS):
        raise RateLimited(Message("Too many people are logging in. Try again in a moment."))
    try:
        yield
    finally:
        TURN.release()
