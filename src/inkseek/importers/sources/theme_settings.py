"""The names under which themes keep a site's logo, icon, copyright and lists of links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlsplit

from inkseek import limits
from inkseek.articles.site import Friend, MenuItem, SocialLink
from inkseek.articles.validation import WEB_ADDRESS
from inkseek.importers import markdown
from inkseek.importers.model import OldSite, host_of
from inkseek.importers.post_fields import Fields, flag

# Best first. Hugo's themes have the same names under `params`.
PICTURES = {
    "logo": "logo nav.logo navbar.logo header.logo customlogo label.icon header.title.logo",
    "favicon": "favicon assets.favicon favicon.medium favicon.small faviconpath",
    "sharing_picture": "ogimage socialpreviewimage opengraph.image defaultimage images",
}
COPYRIGHT = "copyright footer.copyright footer.customtext footer.content footer.text footertext copyrighttext"
SOCIAL_LINKS = "social.links social socialicons sociallinks minima.sociallinks author.links about.icons"
FRIENDS = "links.items friends friendlinks blogroll"
# Where a theme asks only for a user's name, as in `github_username: ada`.
PROFILES = {
    "GitHub": "https://github.com/{}",
    "GitLab": "https://gitlab.com/{}",
    "Twitter": "https://x.com/{}",
    "Facebook": "https://www.facebook.com/{}",
    "Instagram": "https://www.instagram.com/{}",
    "LinkedIn": "https://www.linkedin.com/in/{}",
    "Telegram": "https://t.me/{}",
    "Weibo": "https://weibo.com/{}",
    "Zhihu": "https://www.zhihu.com/people/{}",
}
PROFILE_NAMES = "{0}username {0}.username social.{0} sociallinks.{0} author.{0}"

# The parts of one link.
LABEL = "name title label text tip key platform identifier"
URL = "url link href website path userurl"
DESCRIPTION = "description descr desc intro"
AVATAR = "avatar image logo"
HEADING = "classname group name title key"
ADDRESS = re.compile(r"(?:https?:)?//\S+|mailto:\S+|/\S*|[\w./-]+(?:/|\.html)")
PICTURE = re.compile(r"(?:https?:)?//\S+|[^\s<]+\.(?:png|jpe?g|gif|svg|webp|avif|ico)(?:\?\S*)?", re.I)
THIS_YEAR = re.compile(r"\{year\}|\{\{ ?year ?\}\}", re.I)


def read(site: OldSite, settings: Sequence[Fields]) -> None:
    for setting, names in PICTURES.items():
        found = (each.pick(_spellings(names), PICTURE.fullmatch) for each in settings)
        setattr(site, setting, next(filter(None, found), ""))
    if not site.footers and (notice := next(filter(None, map(copyright_notice, settings)), "")):
        site.footers[""] = notice
    profiles = [
        *_first_links(settings, SOCIAL_LINKS),
        *(link for each in settings for link in _profiles(each)),
    ]
    site.social_links += [SocialLink(link.name, link.url) for link in profiles]
    site.social_links = list({link.url: link for link in site.social_links}.values())
    add_friends(site, _first_links(settings, FRIENDS))


def copyright_notice(settings: Fields) -> str:
    """Some themes have only a switch under these names."""
    text = settings.pick(_spellings(COPYRIGHT), lambda text: flag(text) is None)
    return THIS_YEAR.sub(str(datetime.now(UTC).year), " ".join(text.split()))


def menu(settings: Sequence[Fields], names: str) -> list[MenuItem]:
    """Themes translate labels such as `about`, which are then capitalised here."""
    found = _first_links(settings, names)
    return [
        MenuItem(link.name.capitalize() if link.name.islower() else link.name, link.url) for link in found
    ]


def add_friends(site: OldSite, friends: Iterable[Friend]) -> None:
    known = {friend.url for friend in site.friends}
    site.friends += [each for each in friends if each.url not in known and WEB_ADDRESS.fullmatch(each.url)]


def as_markdown(friends: Iterable[Friend]) -> str:
    lines, group = [], ""
    for friend in friends:
        if friend.group != group:
            lines.append(f"\n## {markdown.literal(group := friend.group)}\n")
        link = markdown.link(markdown.literal(friend.name), friend.url)
        lines.append(f"- {link} {markdown.literal(friend.description)}".rstrip())
    return "\n".join(lines).strip()


def links(value: Any) -> list[Friend]:
    """Every link in lists and tables of any usual shape. A `Friend` has all the parts that one can have."""
    seen: set[int] = set()  # YAML's aliases can repeat one table any number of times

    def within(value: Any, label: str, group: str, depth: int) -> Iterator[Friend]:
        if isinstance(value, str):
            yield from _written_link(value, label, group)
        elif isinstance(value, list | dict) and id(value) not in seen and depth < limits.JSON_DEPTH:
            seen.add(id(value))
            if isinstance(value, list):
                yield from (link for item in value for link in within(item, "", label or group, depth + 1))
            else:
                yield from in_table(value, label, group, depth + 1)

    def in_table(table: dict[Any, Any], label: str, group: str, depth: int) -> Iterator[Friend]:
        item = Fields(table)
        if False in (item.flag("enable"), item.flag("enabled")):
            return
        url = item.pick(URL.split(), ADDRESS.fullmatch)
        if url:
            name = item.pick(LABEL.split(), bool) or label or _site_name(url)
            description, avatar = (
                item.pick(DESCRIPTION.split(), bool),
                item.pick(AVATAR.split(), PICTURE.match),
            )
            yield Friend(name, _absolute(url), description, avatar, group)
        heading = item.pick(HEADING.split(), lambda text: not ADDRESS.fullmatch(text))
        for key, inner in table.items():
            if not (url or heading):  # its keys are the labels
                yield from within(inner, str(key).partition("||")[0].strip(), group, depth)
            elif isinstance(inner, list):  # a group, or a menu's lower level
                yield from within(inner, heading, group, depth)

    return list(within(value, "", "", 0))


def _written_link(text: str, label: str, group: str) -> Iterator[Friend]:
    """Hexo's themes write `Label: url || icon`, or `icon: url || Label`."""
    url, *others = (part.strip() for part in text.split("||"))
    if ADDRESS.fullmatch(url):
        names = (
            name for name in (label, *others) if name and not re.search(r"\b(?:fa|icon)-|^default$", name)
        )
        yield Friend(next(names, "") or _site_name(url), _absolute(url), group=group)


def _first_links(settings: Sequence[Fields], names: str) -> list[Friend]:
    for each in settings:
        for name in _spellings(names):
            switched_off = flag(each.peek(f"{name.rpartition('.')[0]}.enable")) is False
            if not switched_off and (found := links(each.peek(name))):
                each.get(name)
                return found
    return []


def _profiles(settings: Fields) -> Iterator[Friend]:
    for service, url in PROFILES.items():
        names = _spellings(PROFILE_NAMES.format(service))
        if user := settings.pick(names, lambda text: re.fullmatch(r"@?[\w.-]+", text) and flag(text) is None):
            yield Friend(service, url.format(quote(user.lstrip("@"))))


def _spellings(names: str) -> list[str]:
    return [spelling for name in names.split() for spelling in (name, f"params.{name}")]


def _site_name(url: str) -> str:
    known = {host_of(pattern): service for service, pattern in PROFILES.items()}
    return known.get(host_of(url)) or host_of(url) or urlsplit(url).path.strip("/")


def _absolute(url: str) -> str:
    return f"https:{url}" if url.startswith("//") else url if ":" in url else f"/{url.lstrip('/')}"
