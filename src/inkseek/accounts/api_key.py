"""What an API key allows."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from inkseek.errors import Unauthorized
from inkseek.schema.definition import Definition

Scope = Literal["read", "write"]


class UnknownKey(Unauthorized):
    pass


class KeyExpired(Unauthorized):
    type = "key_expired"


class ApiKey(Struct, frozen=True):
    id: str  # how the key begins: enough to recognise and revoke it
    scope: Scope
    collection: str | None  # None is every collection
    filters: tuple[str, ...]  # `field:value`, added to every read
    label: str
    created_at: datetime
    maker: str | None = None  # the user who made it; removing them revokes it
    expression: str = ""  # a filter in the syntax of `where`, added to every read
    expires_at: datetime | None = None
    parent: str | None = None  # the id of the key that made it; revoking that one revokes this too
    signs: bool = False  # whether secured keys can be made from it

    def covers(self, collection: str) -> bool:
        return self.collection in (None, collection)

    def expressions(self, definition: Definition) -> list[str]:
        """Those that every read of this collection must pass."""
        return [self.expression] if self.expression else []

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= datetime.now(UTC)


def earliest(*moments: datetime | None) -> datetime | None:
    return min(filter(None, moments), default=None)
