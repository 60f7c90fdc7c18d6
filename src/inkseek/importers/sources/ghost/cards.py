"""Ghost's cards as HTML. Its two editor formats give them the same fields."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

from inkseek.importers import dialects, markdown
from inkseek.importers.html import element, figure
from inkseek.importers.shortcodes.embeds import player_for
from inkseek.markup.parsing import parse

Card = dict[str, Any]
Unknown = Callable[[str], None]

NOT_ON_THE_WEB = {"email", "email-cta", "paywall", "signup"}
TITLES = ("header", "heading", "productTitle")
TEXTS = ("subheader", "productDescription", "textValue", "content", "html", "caption")


def card_html(kind: str, card: Card, unknown: Unknown) -> str:
    def text(name: str) -> str:
        return str(card.get(name) or "")

    visibility = card.get("visibility") or {}
    hidden = visibility.get("showOnWeb") is False or (visibility.get("web") or {}).get("nonMember") is False
    if hidden or kind in NOT_ON_THE_WEB:
        return ""
    match kind.removeprefix("card-"):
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
            unknown(kind)
    titles = "".join(element("h3", text(name)) for name in TITLES if text(name))
    image = text("productImageSrc") or text("imageUrl")
    button = _link(text("buttonUrl") or text("productUrl"), text("buttonText") or text("productButton"))
    texts = "".join(element("div", text(name)) for name in TEXTS)
    return titles + (element("p", element("img", src=image)) if image else "") + texts + button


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
