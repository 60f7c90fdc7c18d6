"""Videos and posts on other sites, which every generator has tags for."""

import re
from urllib.parse import quote

from inkseek.importers import markdown
from inkseek.importers.shortcodes.tags import Block, Tag

PLAYERS = {
    "youtube": "https://www.youtube-nocookie.com/embed/{}",
    "vimeo": "https://player.vimeo.com/video/{}",
    "bilibili": "https://player.bilibili.com/player.html?autoplay=0&bvid={}",
}
# These need the other site's script to show anything, so they become links.
PAGES = {
    "gist": "https://gist.github.com/{}",
    "instagram": "https://www.instagram.com/p/{}/",
    "jsfiddle": "https://jsfiddle.net/{}/",
}
WATCH_PAGES = {
    "youtube": re.compile(r"https?://(?:(?:www\.|m\.)?youtube\.com/watch\?v=|youtu\.be/)([\w-]+)"),
    "vimeo": re.compile(r"https?://(?:www\.)?vimeo\.com/(\d+)"),
    "bilibili": re.compile(r"https?://(?:www\.)?bilibili\.com/video/(BV\w+)"),
}


def player_for(url: str) -> str | None:
    """The HTML that plays the video on this page."""
    for site, pattern in WATCH_PAGES.items():
        if match := pattern.match(url):
            return markdown.frame(PLAYERS[site].format(match[1]))
    return None


def embed(tag: Tag) -> str | None:
    site = tag.get("provider") or tag.name.lower().removesuffix("_simple")
    key = tag.get("id", "bvid", "url", 0) or tag.body
    if not key or site not in (*PLAYERS, *PAGES, "x", "twitter", "tweet"):
        return None
    if "://" in key:
        return Block(player_for(key) or markdown.link("", key))
    if site == "youtube" and tag.get(1) == "playlist":
        return Block(markdown.frame(PLAYERS[site].format(f"videoseries?list={quote(key)}")))
    if site == "bilibili" and (number := re.fullmatch(r"(?:av)?(\d+)", key, re.I)):  # its older ids
        return Block(markdown.frame(PLAYERS[site].replace("bvid", "aid").format(number[1])))
    if site in PLAYERS:
        return Block(markdown.frame(PLAYERS[site].format(quote(key)), tag.get("title")))
    if site == "gist" and tag.get(1).isalnum():  # the user, then the id
        key += "/" + tag.get(1)
    if site in PAGES:
        return Block(markdown.link("", PAGES[site].format(quote(key))))
    user, status = (key, tag.get(1)) if tag.get(1).isdigit() else (tag.get("user") or "i", key)
    return Block(markdown.link("", f"https://x.com/{quote(user)}/status/{quote(status)}"))
