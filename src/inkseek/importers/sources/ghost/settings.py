"""What a Ghost export's settings say about the site as a whole."""

import json
from typing import Any

from inkseek.articles.site import MenuItem, SocialLink
from inkseek.importers import markdown
from inkseek.importers.model import OldSite
from inkseek.importers.report import Report

PLACEHOLDER = "__GHOST_URL__"
NETWORKS = {"facebook": ("Facebook", "https://www.facebook.com/"), "twitter": ("X", "https://x.com/")}
SITE_GROUPS = ("site", "blog")  # the others are about members, e-mail and Ghost's own workings


def read_settings(rows: list[dict[str, Any]], site: OldSite, report: Report) -> None:
    unused = {row["key"]: str(row["value"]).replace(PLACEHOLDER, "") for row in rows if row.get("value")}

    def take(*names: str) -> str:
        return next(filter(None, [unused.pop(name, "") for name in names]), "")

    site.titles[""], site.descriptions[""] = take("title"), take("description")
    site.lang, site.timezone = take("locale", "lang", "default_locale"), take("timezone", "active_timezone")
    site.logo, site.favicon = take("logo"), take("icon")
    site.sharing_picture = take("og_image", "twitter_image")
    site.settings["accent"] = take("accent_color")
    for name, (label, address) in NETWORKS.items():
        account = take(name).lstrip("@")
        if account and account.lower() not in ("ghost", "tryghost"):  # which a new site starts with
            site.social_links.append(SocialLink(label, account if "://" in account else address + account))
    with report.skipping("navigation"):
        site.menu = [MenuItem(*link) for link in _links(take("navigation"))]
        site.footers[""] = " · ".join(markdown.link(*link) for link in _links(take("secondary_navigation")))
    take("permalinks")
    groups = {row["key"]: row.get("group") or row.get("type") or "site" for row in rows}
    report.count_unused("settings", *(name for name in unused if groups[name] in SITE_GROUPS))


def _links(written: str) -> list[tuple[str, str]]:
    return [(str(link["label"]), str(link["url"]) or "/") for link in json.loads(written or "[]")]
