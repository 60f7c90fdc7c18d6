"""Storing and comparing the secrets that callers send, which may hold any characters."""

from hashlib import sha256
from hmac import compare_digest


def digest(token: str) -> str:
    """128 random bits cannot be guessed, so they need no slow hash."""
    return sha256(token.encode(errors="replace")).hexdigest()


def same(given: str, expected: str) -> bool:
    """In a time that does not tell how much of it was right."""
    return compare_digest(digest(given), digest(expected))
