"""What an operation's handler is given: the request, and what its key lets it do."""

from typing import Any

from msgspec import Struct

from inkseek.accounts.api_key import ApiKey
from inkseek.accounts.secured_keys import SecuredKey
from inkseek.app import Inkseek
from inkseek.app.collection import Collection
from inkseek.app.collection_reader import CollectionReader
from inkseek.errors import BadInput, Forbidden, Unauthorized
from inkseek.web.api.budget import Budget
from inkseek.web.api.requests import Request, read_object


class Call(Struct, gc=False):
    inkseek: Inkseek
    request: Request
    name: str  # of the collection in the address, if there is one
    key: ApiKey | None
    budget: Budget

    def reader(self, name: str | None = None) -> CollectionReader:
        inkseek, key, root = self.inkseek, self.key, self.request.root
        name = self.name if name is None else name
        if key and key.covers(name):
            if key.scope == "write":
                return inkseek.collection(name, root=root)
            where = key.expressions(inkseek.collections.get(name))
            return inkseek.reader(name, key.filters, where=where, root=root)
        if not inkseek.collections.get(name).settings.public:
            raise _other_collection(key) if key else self._needs_key(f"{name} is private")
        return inkseek.reader(name, anonymous=True, root=root)

    def writer(self, name: str | None = None) -> Collection:
        name = self.name if name is None else name
        self.check_writer(name)
        return self.inkseek.collection(name)

    def check_writer(self, name: str) -> ApiKey:
        """Refuse unless the key may write to this collection or, with no name, to some collection."""
        if not self.key:
            raise self._needs_key("Writing needs a write key")
        if self.key.scope != "write":
            raise Forbidden("This key can only read. Make one with: inkseek key create --scope write")
        if name and not self.key.covers(name):
            raise _other_collection(self.key)
        return self.key

    def body(self) -> bytes:
        return self.request.read_body(is_known=self.key is not None)

    def json(self) -> dict[str, Any] | None:
        return read_object(body, "The body") if (body := self.body()).strip() else None

    def required_json(self) -> dict[str, Any]:
        if (body := self.json()) is None:
            raise BadInput("This request needs a JSON object as its body")
        return body

    def _needs_key(self, why: str) -> Unauthorized:
        if self.request.speaks_algolia:
            return Unauthorized(f"{why}, and the client's API key is wrong or has been revoked")
        return Unauthorized(f"{why}: send a key as 'Authorization: Bearer KEY'")


def _other_collection(key: ApiKey) -> Forbidden:
    if isinstance(key, SecuredKey):
        return Forbidden("This secured key, or its parent, is restricted to other collections")
    return Forbidden(f"This key opens only the collection {key.collection}")
