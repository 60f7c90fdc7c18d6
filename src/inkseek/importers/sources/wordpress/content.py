"""A WordPress body, with its blocks, shortcodes and embeds, as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape, unescape

from inkseek.importers import html, markdown
from inkseek.importers.report import Report
from inkseek.importers.shortcodes.embeds import player_for
from inkseek.importers.shortcodes.expansion import Expander
from inkseek.importers.shortcodes.tags import Closer, Tag, Token
from inkseek.importers.sources.wordpress.paragraphs import restore_paragraphs

SHORTCODE = re.compile(r"\[(\[?)(/?)([a-zA-Z][\w-]*+)((?:[\s=][^\[\]]*+|/)?)\](\]?)")
CLOSER = re.compile(r"\[/([\w-]++)\]")
CODE = {
    "code",
    "sourcecode",
    "source",
    "cc",
    "php",
    "js",
    "css",
    "html",
    "bash",
    "python",
    "java",
    "sql",
    "cpp",
}
MEDIA = {"gallery", "playlist", "audio", "video", "youtube", "vimeo"}
LONE_URL = re.compile(r"^[ \t]*+(?:<p>)?(https?://[^\s<>\"]++)(?:</p>)?[ \t]*+$", re.M)
DYNAMIC_BLOCK = re.compile(r"<!-- wp:([\w/-]++) (?:\{[^<>]*\} )?/-->")
REUSED_BLOCK = re.compile(r'<!-- wp:block \{"ref":(\d+)\} /-->')
CAPTIONED = re.compile(r"((?:<a [^<>]*+>\s*+)?<img [^<>]*+>(?:\s*+</a>)?)(.*)", re.S)


@dataclass(frozen=True, slots=True)
class Attachment:
    url: str
    title: str
    caption: str
    alt: str


class Content:
    def __init__(self, expander: Expander, report: Report) -> None:
        self.attachments: dict[str, Attachment] = {}
        self.attached: dict[str, list[str]] = {}  # a post's id -> its attachments' ids
        self.reusable: dict[str, str] = {}
        self._expander = expander
        self._report = report

    def to_markdown(self, text: str, post_id: str, name: str) -> str:
        has_blocks = "<!-- wp:" in text
        text = REUSED_BLOCK.sub(lambda block: self.reusable.get(block[1], block[0]), text, count=100)
        if dynamic := sorted(set(DYNAMIC_BLOCK.findall(text))):
            self._report.unconverted(name, f"blocks that WordPress fills in on display: {', '.join(dynamic)}")
        text = self._expander.expand(_tokens(text), lambda tag: self._shortcode(tag, post_id, name))
        text = LONE_URL.sub(lambda url: player_for(unescape(url[1])) or url[0], text)
        return html.to_markdown(text if has_blocks else restore_paragraphs(text))

    def _shortcode(self, tag: Tag, post_id: str, name: str) -> str:
        """Gives HTML, since the body is still that."""
        url = tag.get("src", "url", "mp4", "webm", "mp3", "m4a", "ogg", 0).lstrip("=") or tag.body
        match tag.name:
            case "caption" | "wp_caption" if parts := CAPTIONED.match(tag.body):
                return html.figure(parts[1], parts[2].strip() or tag.get("caption"), tag.get("align"))
            case "gallery" | "playlist":
                return self._gallery(tag, post_id, name)
            case "embed" | "youtube" | "vimeo" | "audio" | "video" if "/" in url:
                if player := player_for(unescape(url)):
                    return player
                if tag.name in ("audio", "video"):
                    return markdown.player(tag.name, url, tag.get("poster"))
                return html.element("a", escape(url), href=url)
            case kind if kind in CODE and tag.children is not None:
                language = tag.get("language", "lang") or ("" if "code" in kind else kind)
                return html.element("pre", escape(unescape(tag.body)), lang=language)
        self._expander.count_unknown(tag)
        wording = escape(tag.get("title", "text", "label", "caption"))
        if tag.children is None:
            return f"[{tag.name}] {wording}".strip()
        return "\n\n".join(("", wording, tag.body, "")) if wording or tag.multiline else tag.body

    def _gallery(self, tag: Tag, post_id: str, name: str) -> str:
        ids = re.findall(r"\d+", tag.get("ids", "include")) or self.attached.get(tag.get("id") or post_id, [])
        if lost := [id for id in ids if id not in self.attachments]:
            self._report.unconverted(name, f"the export lacks the gallery's attachments {', '.join(lost)}")
        excluded = re.findall(r"\d+", tag.get("exclude"))
        files = [self.attachments[id] for id in ids if id in self.attachments and id not in excluded]
        return (
            html.element("div", "".join(map(_shown, files)), class_="gallery") if files else f"[{tag.name}]"
        )


def _shown(file: Attachment) -> str:
    if re.search(r"\.(?:png|jpe?g|gif|webp|avif|svg)$", file.url, re.I):
        return html.figure(html.element("img", src=file.url, alt=file.alt or file.title), file.caption)
    return html.figure(html.element("a", escape(file.title or file.url), href=file.url), file.caption)


def _tokens(text: str) -> Iterator[Token]:
    """Brackets are ordinary text, unless they are closed, have named arguments or are WordPress's own."""
    closed = set(CLOSER.findall(text))
    start, code = 0, ""
    for match in SHORTCODE.finditer(text):
        doubled, closing, name, arguments, doubled_end = match.groups()
        is_tag = name in closed or name in MEDIA or re.match(r"""\s[\w-]+=["'\w]""", arguments)
        if (code and (closing, name) != ("/", code)) or not is_tag:
            continue
        yield text[start : match.start()]
        start = match.end()
        if doubled or doubled_end:  # [[gallery]] shows [gallery]
            yield match[0][len(doubled) : len(match[0]) - len(doubled_end)]
        else:
            yield (
                Closer(name) if closing else Tag(name, arguments.rstrip("/"), single=arguments.endswith("/"))
            )
            code = name if name in CODE and name in closed and not closing else ""
    yield text[start:]
