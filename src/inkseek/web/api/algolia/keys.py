"""Algolia's way to make and revoke a key that searches."""

from typing import Annotated, Literal
from urllib.parse import parse_qsl, quote, urlencode

from msgspec import Meta, Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.web.api.algolia.protocol import ClientParameters, Json, now, read_body
from inkseek.web.api.calls import Call
from inkseek.web.api.keys import own_key
from inkseek.web.api.operations import operation


class AlgoliaKey(Struct, rename="camel", forbid_unknown_fields=True):
    """Keys have no finer rights than reading and writing, so one that may only add objects cannot be made."""

    acl: Annotated[list[Literal["search", "browse"]], Meta(min_length=1)]
    description: str = ""
    indexes: Annotated[list[str], Meta(max_length=1)] = []
    query_parameters: str = ""
    validity: Annotated[int, Meta(ge=0, le=limits.KEY_SECONDS)] = 0


@operation("POST", "/1/keys", body=AlgoliaKey, writes=True)
def algolia_add_key(call: Call, parameters: ClientParameters) -> Json:
    """Make a read key in Algolia's protocol."""
    wanted = read_body(call, AlgoliaKey)
    fixed = parse_qsl(wanted.query_parameters, keep_blank_values=True)
    if names := [name for name, _ in fixed if name != "filters"]:
        raise BadInput(f"A key's queryParameters can hold only filters, not {names[0][:80]}")
    if len(fixed) > 1:
        raise BadInput("A key's queryParameters has filters twice")
    secret = call.inkseek.keys.create(
        "read",
        None if wanted.indexes in ([], ["*"]) else wanted.indexes[0],
        label=wanted.description,
        where=dict(fixed).get("filters", ""),
        expires_in=wanted.validity or None,
        parent=call.check_writer(""),
    )
    return {"key": secret, "createdAt": now()}


@operation("GET", "/1/keys/<id>", writes=True)
def algolia_get_key(call: Call, parameters: ClientParameters, id: str) -> Json:
    """Describe a key that this key has made, in Algolia's protocol."""
    key = own_key(call, id)
    return {
        "value": id,
        "createdAt": round(key.created_at.timestamp() * 1000),
        "acl": ["search", "browse", *(["addObject", "deleteObject"] if key.scope == "write" else [])],
        "description": key.label,
        "indexes": [key.collection] if key.collection else [],
        "queryParameters": urlencode({"filters": key.expression}, quote_via=quote) if key.expression else "",
        "validity": round((key.expires_at - key.created_at).total_seconds()) if key.expires_at else 0,
    }


@operation("DELETE", "/1/keys/<id>", writes=True)
def algolia_delete_key(call: Call, parameters: ClientParameters, id: str) -> Json:
    """Revoke a key that this key has made, in Algolia's protocol."""
    call.inkseek.keys.revoke(own_key(call, id).id)
    return {"deletedAt": now()}
