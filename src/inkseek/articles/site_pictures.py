"""The files of the media library that the site's settings show."""

from typing import Any

from msgspec.structs import replace

from inkseek.articles.site import SiteSettings
from inkseek.media.files import URL

PICTURES = ("logo", "favicon", "sharing_picture", "home_picture")
PICTURES_IN_LISTS = {"friends": "avatar", "profiles": "picture"}


def changes_to_remove(site: SiteSettings, file_id: str) -> dict[str, Any]:
    """What to give `Site.update`, so that no setting shows this file."""

    def shows_it(owner: object, field: str) -> bool:
        link = URL.search(getattr(owner, field))
        return link is not None and link[1] == file_id

    changes: dict[str, Any] = {name: "" for name in PICTURES if shows_it(site, name)}
    for name, field in PICTURES_IN_LISTS.items():
        entries = getattr(site, name)
        if any(shows_it(each, field) for each in entries):
            changes[name] = [
                replace(each, **{field: ""}) if shows_it(each, field) else each for each in entries
            ]
    return changes
