"""What a request's key lets it do."""

from inkseek.accounts.keys import ApiKey
from inkseek.app import Inkseek
from inkseek.app.collection_reader import Reader
from inkseek.errors import Forbidden, Unauthorized


def bearer(authorization: str | None) -> str | None:
    """The key in an Authorization header. Other schemes belong to whatever stands in front of the site."""
    if not authorization:
        return None
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def has_key(inkseek: Inkseek, authorization: str | None) -> bool:
    """From memory alone, so it is safe on an event loop."""
    secret = bearer(authorization)
    return bool(secret and inkseek.keys.known(secret))


def reader(inkseek: Inkseek, name: str, secret: str | None) -> Reader:
    return reader_for(inkseek, name, None if secret is None else inkseek.keys.get(secret))


def reader_for(inkseek: Inkseek, name: str, key: ApiKey | None, root: str = "") -> Reader:
    if key and key.covers(name):
        if key.scope == "write":
            return inkseek.collection(name, root=root)
        return inkseek.reader(name, key.filters, root=root)
    if not inkseek.collections.get(name).settings.public:
        raise _refusal(name, key)
    return inkseek.reader(name, anonymous=True, root=root)


def check_writer(name: str | None, key: ApiKey | None) -> None:
    """Refuse unless the key may write to this collection or, with no name, to some collection."""
    if not key:
        raise Unauthorized("Writing needs a write key: send it as 'Authorization: Bearer KEY'")
    if key.scope != "write":
        raise Forbidden("This key can only read. Make one with: inkseek key create --scope write")
    if name is not None and not key.covers(name):
        raise _refusal(name, key)


def _refusal(name: str, key: ApiKey | None) -> Forbidden | Unauthorized:
    if key:
        return Forbidden(f"This key opens only the collection {key.collection}")
    return Unauthorized(f"{name} is private: send a key as 'Authorization: Bearer KEY'")
