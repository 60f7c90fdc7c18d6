"""Who wrote an article, as readers see it. A byline names one or more people, and each may have a profile."""

import re

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.messages import Message

SEPARATOR = re.compile("[,，、]")
WEBSITE = re.compile(r"https?://\S+")
OWN_PICTURE = re.compile(r"/media/\S+")


class Profile(Struct, frozen=True):
    name: str
    bios: dict[str, str] = {}  # plain text, by language
    website: str = ""
    picture: str = ""  # the URL of an upload


def names_in(byline: str) -> list[str]:
    return [name for each in SEPARATOR.split(byline) if (name := each.strip())]


def listed_names(byline: str) -> list[str]:
    """Those that get a page. Anything longer than a name is some other kind of credit."""
    return [name for name in names_in(byline) if len(name) <= limits.TAG_CHARS][: limits.TAG_COUNT]


def check_profile(profile: Profile) -> None:
    name, texts = profile.name, (*profile.bios.values(), profile.website, profile.picture)
    if not name and any(texts):
        raise BadInput(Message("A profile needs a name."))
    if len(name) > limits.TAG_CHARS or SEPARATOR.search(name) or not "".join(name.split()).isprintable():
        raise BadInput(Message("A name has at most {most} characters, and no comma.", most=limits.TAG_CHARS))
    if max(map(len, texts)) > limits.TITLE_CHARS:
        raise BadInput(
            Message("Each part of a profile has at most {most} characters.", most=limits.TITLE_CHARS)
        )
    if profile.website and not WEBSITE.fullmatch(profile.website):
        raise BadInput(Message("A website's address starts with https:// or http://."))
    if profile.picture and not OWN_PICTURE.fullmatch(profile.picture):
        raise BadInput(Message("Upload the picture. Readers' pages load nothing from other sites."))
