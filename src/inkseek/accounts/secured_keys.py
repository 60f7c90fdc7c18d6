"""Algolia's secured keys. A back end makes one offline, by signing restrictions with a parent key.

Such a key is the Base64 of an HMAC-SHA256 in hex, followed by the query string that it signs. Checking it
seems to need the parent's secret, which is not stored. But HMAC first replaces a secret longer than 64 bytes
by its SHA-256, and that is the digest which is stored. So a key that signs is made that long. Whoever steals
the digest can sign as the parent does, but cannot learn the parent, and a secured key never writes.
"""

import hmac
import re
from base64 import b64decode
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, NamedTuple
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from inkseek import limits
from inkseek.accounts.api_key import ApiKey, earliest
from inkseek.errors import BadInput, Forbidden, Unauthorized
from inkseek.schema.definition import Definition
from inkseek.schema.paths import fits
from inkseek.search.expressions import fields_named
from inkseek.search.fields import find_field

SIGNED = re.compile(rb"([0-9a-f]{64})(.*)", re.DOTALL)
YEAR_9999 = 253_370_764_800  # in seconds. A time in milliseconds is later, and would never come
# These only label Algolia's statistics.
WITHOUT_EFFECT = ("userToken", "analytics", "analyticsTags", "clickAnalytics")


class WrongSignature(Unauthorized):
    def __init__(self) -> None:
        super().__init__(
            "This secured API key was altered, or its parent has been revoked or does not sign keys. "
            "Make a parent with: inkseek key create --scope read"
        )


class SecuredKey(ApiKey, frozen=True):
    """It has its parent's id and filters."""

    is_from_writer: bool = False
    signed_filter: str = ""
    indices: tuple[str, ...] | None = None  # names, in which a star stands for any text

    def expressions(self, definition: Definition) -> list[str]:
        """A read key may be public, so it must not learn hidden values by signing filters on them."""
        if self.signed_filter and definition.settings.hidden and not self.is_from_writer:
            for name in fields_named(definition.visible, self.signed_filter):
                if find_field(definition, name) and not find_field(definition.visible, name):
                    raise Forbidden(
                        f"Only a write key can sign a filter on the hidden field {name!r}. "
                        "Make one with: inkseek key create --scope write --signs"
                    )
        return [text for text in (self.expression, self.signed_filter) if text]

    def covers(self, collection: str) -> bool:
        return super().covers(collection) and (
            self.indices is None or any(fits(pattern, collection) for pattern in self.indices)
        )


class KeyRestrictions(Struct, rename="camel", forbid_unknown_fields=True):
    filters: str = ""
    valid_until: Annotated[float, Meta(ge=0, le=YEAR_9999)] | None = None
    restrict_indices: str | None = None


class Signed(NamedTuple):
    signature: bytes
    message: bytes

    def verify(self, signers: Iterable[tuple[bytes, ApiKey]]) -> SecuredKey:
        """Nothing in it names its parent, so each signer's digest is tried."""
        for digest, parent in signers:
            if hmac.compare_digest(hmac.digest(digest, self.message, "sha256"), self.signature):
                return _restricted(parent, _read_restrictions(self.message))
        raise WrongSignature


def read_signed(secret: str) -> Signed | None:
    """None if it does not have the form of a secured key."""
    try:
        parts = SIGNED.fullmatch(b64decode(secret, validate=True))
    except ValueError:
        return None
    if parts and len(secret) > limits.SECURED_KEY_CHARS:
        raise BadInput(f"A secured API key can have at most {limits.SECURED_KEY_CHARS:,} characters")
    return Signed(bytes.fromhex(parts[1].decode()), parts[2]) if parts else None


def _read_restrictions(message: bytes) -> KeyRestrictions:
    """One that was passed over would give the key more rights than its maker meant."""
    try:
        pairs = parse_qsl(message.decode(), keep_blank_values=True, errors="strict")
        if len(given := dict(pairs)) < len(pairs):
            raise ValueError("One is given twice")
        given = {name: value for name, value in given.items() if name not in WITHOUT_EFFECT}
        return msgspec.convert(given, KeyRestrictions, strict=False)
    except ValueError as error:
        raise BadInput(
            f"This secured API key has a wrong restriction: {error}. "
            "Use filters, validUntil (in seconds) and restrictIndices."
        ) from None


def _restricted(parent: ApiKey, restrictions: KeyRestrictions) -> SecuredKey:
    seconds, names = restrictions.valid_until, restrictions.restrict_indices
    until = None if seconds is None else datetime.fromtimestamp(seconds, UTC)
    narrowed = replace(parent, scope="read", signs=False, expires_at=earliest(parent.expires_at, until))
    return SecuredKey(
        **asdict(narrowed),
        is_from_writer=parent.scope == "write",
        signed_filter=restrictions.filters.strip(),
        # Clients join the names with commas, or write them as JSON. No name holds these characters.
        indices=None if names is None else tuple(name.strip('[]" ') for name in names.split(",")),
    )
