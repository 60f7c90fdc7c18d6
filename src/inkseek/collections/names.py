"""What a collection may be called."""

import re

from inkseek.errors import BadInput, NotFound
from inkseek.messages import Message

NAME = re.compile(r"[^\W_][\w.-]{0,99}")


def check_name(name: str) -> None:
    if not NAME.fullmatch(name) or name == "openapi.json":
        raise BadInput(
            f"{name[:120]!r} cannot name a collection. "
            "Use up to 100 letters, digits, _ - and . and begin with a letter or digit."
        )


def missing(name: str) -> NotFound:
    return NotFound(Message("There is no collection called {name!r}", name=name[:120]))
