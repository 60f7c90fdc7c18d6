"""Keys that a back end makes for its tenants, with a write key of its own."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from inkseek import limits
from inkseek.accounts.api_key import ApiKey, Scope
from inkseek.accounts.keys import ID_CHARS
from inkseek.errors import BadInput, NotFound
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation
from inkseek.web.api.requests import Parameters


class KeyRequest(Struct, forbid_unknown_fields=True):
    scope: Scope = "read"
    collection: str | None = None
    where: str = ""
    expires_in: Annotated[int, Meta(ge=1, le=limits.KEY_SECONDS)] | None = None
    signs: bool = False
    label: str = ""


class KeyDescription(Struct):
    id: str
    scope: Scope
    collection: str | None
    where: str
    expires_at: datetime | None
    signs: bool
    label: str


class NewKey(KeyDescription):
    key: str


class KeyList(Struct):
    keys: list[KeyDescription]


@operation("POST", "/_keys", body=KeyRequest, writes=True)
def create_key(call: Call, parameters: Parameters) -> NewKey:
    """Make a key that has at most this key's rights, and ends with it."""
    try:
        wanted = msgspec.convert(call.required_json(), KeyRequest)
    except msgspec.ValidationError as error:
        raise BadInput(f"{error}. A key takes: {', '.join(KeyRequest.__struct_fields__)}") from None
    secret = call.inkseek.keys.create(**msgspec.structs.asdict(wanted), parent=call.check_writer(""))
    return NewKey(**msgspec.structs.asdict(_described(own_key(call, secret))), key=secret)


@operation("GET", "/_keys", writes=True)
def list_keys(call: Call, parameters: Parameters) -> KeyList:
    """List the keys that this key has made."""
    return KeyList(list(map(_described, call.inkseek.keys.made_by(call.check_writer("")))))


@operation("DELETE", "/_keys/<id>", writes=True)
def revoke_key(call: Call, parameters: Parameters, id: str) -> KeyDescription:
    """Revoke a key that this key has made."""
    key = own_key(call, id)
    call.inkseek.keys.revoke(key.id)
    return _described(key)


def own_key(call: Call, id_or_secret: str) -> ApiKey:
    id = id_or_secret[:ID_CHARS]
    for key in call.inkseek.keys.made_by(call.check_writer("")):
        if key.id == id:
            return key
    raise NotFound(f"This key has made no key with the id {id!r}")


def _described(key: ApiKey) -> KeyDescription:
    return KeyDescription(
        key.id, key.scope, key.collection, key.expression, key.expires_at, key.signs, key.label
    )
