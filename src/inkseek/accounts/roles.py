"""The roles that a user may have. Each may do all that those before it may."""

from typing import Literal, get_args

from inkseek.errors import BadInput
from inkseek.messages import Message

Role = Literal["author", "editor", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)

# A key opens every author's drafts or a private collection, and a write key changes settings.
KEY_HOLDER: Role = "owner"


def includes(role: Role, needed: Role) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)


def read_role(text: str) -> Role:
    for role in ROLES:
        if role == text:
            return role
    raise BadInput(Message("A role is owner, editor or author."))
