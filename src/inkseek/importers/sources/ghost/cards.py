"""Ghost's cards as HTML. Its two editor formats give them the same fields."""

import json
import re
from dataclasses import dataclass, field
from html import escape
from typing import Any

from inkseek.importers import dialects, markdown
from inkseek.importers.html import element, figure
from inkseek.importers.shortcodes.embeds import player_for
from inkseek.markup.parsing import parse

Card = dict[str, Any]

FOR_EMAIL = {"email", "email-cta"}
VISIBILITY_KEYS = {"web", "email", "showOnWeb", "showOnEmail", "emailOnly", "segment"}
TITLES = ("header", "heading", "productTitle")
TEXTS = ("subheader", "productDescription", "textValue", "content", "html", "caption")


@dataclass
class Findings:
    """What reading one post's cards has shown."""

    unknown: set[str] = field(default_factory=set)  # kinds of card
    hidden: set[str] = field(default_factory=set)  # likewise
    strange_rule: str = ""  # a card's visibility, in a form that no known version of Ghost writes


def card_html(kind: str, card: Card, findings: Findings) -> str:
    def text(name: str) -> str:
        return str(card.get(name) or "")

    if kind in FOR_EMAIL or _is_hidden(card.get("visibility") or {}, findings):
        findings.hidden.add(kind)
        return ""
    match kind.removeprefix("card-"):
        case "paywall" | "signup":  # they need Ghost's members, and hold no text of the post
            return ""
        case "html":
            return text("html")
        case "markdown":
            return parse(dialects.with_hard_breaks(text("markdown")))
        case "hr" | "horizontalrule":
            return "<hr>"
        case "code" | "codeblock":
            return element("pre", escape(text("code")), lang=text("language")) + element("p", text("caption"))
        case "image":
            picture = element("img", src=text("src"), alt=text("alt") or text("altText"))
            picture = element("a", picture, href=text("href")) if text("href") else picture
            return figure(picture, text("caption")) if text("caption") else element("p", picture)
        case "gallery":
            pictures = (element("img", src=image["src"], alt=image.get("alt")) for image in card["images"])
            return figure("".join(pictures), text("caption"), "gallery")
        case "embed":
            shown = player_for(text("url")) or text("html") or _link(text("url"), "")
            return figure(shown, text("caption"))
        case "bookmark":
            about = card.get("metadata") or {}
            link = _link(text("url") or about.get("url", ""), about.get("title") or "")
            return element("blockquote", link + element("p", escape(about.get("description") or ""))) + text(
                "caption"
            )
        case "callout":
            return element("blockquote", f"{text('calloutEmoji')} {text('calloutText')}")
        case "toggle":
            return element("details", element("summary", text("heading")) + text("content"))
        case "video" | "audio":
            return figure(
                markdown.player(kind, text("src"), text("thumbnailSrc")), text("caption") or text("title")
            )
        case "file":
            return _link(text("src"), text("fileTitle") or text("fileName")) + element(
                "p", text("fileCaption")
            )
        case known if known not in ("button", "header", "product", "call-to-action"):
            findings.unknown.add(kind)
    titles = "".join(element("h3", text(name)) for name in TITLES if text(name))
    image = text("productImageSrc") or text("imageUrl")
    button = _link(text("buttonUrl") or text("productUrl"), text("buttonText") or text("productButton"))
    texts = "".join(element("div", text(name)) for name in TEXTS)
    return titles + (element("p", element("img", src=image)) if image else "") + texts + button


def _is_hidden(visibility: Any, findings: Findings) -> bool:
    """From a reader who is not logged in. Ghost has written this in three ways."""
    match visibility:
        case {"emailOnly": True} | {"showOnWeb": False} | {"web": {"nonMember": False}}:
            return True
        case dict() if VISIBILITY_KEYS.issuperset(visibility):
            web = visibility.get("web")
            if web is None or web.get("nonMember", visibility.get("showOnWeb")) is True:
                return False
    findings.strange_rule = f"visibility: {json.dumps(visibility, ensure_ascii=False, default=str)}"
    return False


def public_part(html: str) -> str:
    """Ghost's own HTML without the cards that only members saw, and without its players' controls."""
    first, *gated = html.split("<!--kg-gated-block:begin")
    for piece in gated:
        rule, _, rest = piece.partition("-->")
        first += (
            rest if re.search(r"nonMember:\s*true", rule) else rest.partition("<!--kg-gated-block:end-->")[2]
        )
    return first


def _link(url: str, label: str) -> str:
    return element("p", element("a", escape(label or url), href=url)) if url else ""
