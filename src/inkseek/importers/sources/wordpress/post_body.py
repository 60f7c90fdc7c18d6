"""A WordPress body, with its blocks, shortcodes and embeds, as Markdown."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape, unescape

from inkseek.importers import html, markdown
from inkseek.importers.report import MALFORMED, Report
from inkseek.importers.shortcodes import shapes
from inkseek.importers.shortcodes.embeds import player_for
from inkseek.importers.shortcodes.expansion import Expander
from inkseek.importers.shortcodes.tags import Closer, Tag, Token
from inkseek.importers.sources.wordpress.blocks import without_hidden
from inkseek.importers.sources.wordpress.paragraphs import restore_paragraphs
from inkseek.importers.sources.wordpress.restrictions import is_restricting_shortcode
from inkseek.importers.sources.wordpress.wxr import WxrNode
from inkseek.messages import Message

SHORTCODE = re.compile(r"\[(\[?)(/?)([^\W\d_][\w-]*+)((?:[\s=][^\[\]]*+|/)?)\](\]?)")
CLOSER = re.compile(r"\[/([\w-]++)\]")
CODE_ELEMENT = re.compile(r"<(/?)(?:pre|code)\b[^<>]*+>", re.I)
CODE = {"code", "sourcecode", "source", "cc", "crayon"}
FORMULAS = {"latex", "math", "katex", "mathjax"}
INLINE_FORMULA = re.compile(r"\$latex[ =]([^$\n]++)\$")
MEDIA = {"gallery", "playlist", "audio", "video", "youtube", "vimeo"}
LONE_URL = re.compile(r"^[ \t]*+(?:<p>)?(https?://[^\s<>\"]++)(?:</p>)?[ \t]*+$", re.M)
DYNAMIC_BLOCK = re.compile(r"<!-- wp:([\w/-]++) (?:\{[^<>]*\} )?/-->")
REUSED_BLOCK = re.compile(r'<!-- wp:block \{"ref":(\d+)(?:,[^<>]*)?\} /-->')
MOST_REUSED_BLOCKS = 100  # in one post
CAPTIONED = re.compile(r"((?:<a [^<>]*+>\s*+)?<img [^<>]*+>(?:\s*+</a>)?)(.*)", re.S)


@dataclass(frozen=True, slots=True)
class Attachment:
    url: str
    title: str
    caption: str
    alt: str


class BodyConverter:
    def __init__(self, expander: Expander, report: Report) -> None:
        self.attachments: dict[str, Attachment] = {}
        self.attached: dict[str, list[str]] = {}  # a post's id -> its attachments' ids
        self.reusable: dict[str, str] = {}
        self._expander = expander
        self._report = report

    def shown(self, item: WxrNode, name: str) -> str:
        """The body as WordPress put it together: with its reusable blocks, and without the hidden ones."""
        written = _with_footnotes(item)
        shown = without_hidden(written)
        had_hidden, room = shown != written, MOST_REUSED_BLOCKS
        while room:  # a reusable block may hold others, or itself
            whole, found = REUSED_BLOCK.subn(lambda block: self.reusable.get(block[1], block[0]), shown, room)
            if whole == shown:
                break
            shown, room = without_hidden(whole), room - found
            had_hidden |= shown != whole
        if had_hidden:
            self._report.unconverted(name, Message("blocks that were hidden are left out"))
        return shown

    def to_markdown(self, text: str, post_id: str, name: str) -> str:
        has_blocks = "<!-- wp:" in text
        if dynamic := ", ".join(sorted(set(DYNAMIC_BLOCK.findall(text)))):
            self._report.unconverted(
                name, Message("blocks that WordPress fills in on display: {names}", names=dynamic)
            )
        text = self._expander.expand(_tokens(text), lambda tag: self._shortcode(tag, post_id, name))
        text = INLINE_FORMULA.sub(lambda tex: _formula(tex[1]), text)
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
            case kind if kind in FORMULAS:
                return _formula(tag.body) if tag.body else ""
            case kind if tag.body and is_restricting_shortcode(
                kind, [*tag.named, *tag.args * (kind == "if")]
            ):
                self._report.unconverted(
                    name, Message("the text in [{name}] was not for everyone, and is left out", name=kind)
                )
                return f"[{kind}]"
            case kind if tag.body and _holds_code(kind):
                language = tag.get("language", "lang") or ("" if kind in CODE else kind)
                return html.element("pre", escape(unescape(tag.body)), lang=language)
        self._expander.count_unknown(tag)
        return _unknown(tag)

    def _gallery(self, tag: Tag, post_id: str, name: str) -> str:
        ids = re.findall(r"\d+", tag.get("ids", "include")) or self.attached.get(tag.get("id") or post_id, [])
        if lost := [id for id in ids if id not in self.attachments]:
            self._report.unconverted(
                name, Message("the export lacks the gallery's attachments {ids}", ids=", ".join(lost))
            )
        excluded = re.findall(r"\d+", tag.get("exclude"))
        files = [self.attachments[id] for id in ids if id in self.attachments and id not in excluded]
        return (
            html.element("div", "".join(map(_shown, files)), class_="gallery") if files else f"[{tag.name}]"
        )


def _with_footnotes(item: WxrNode) -> str:
    """The block editor keeps footnotes beside the body."""
    with suppress(*MALFORMED):
        notes = json.loads(item.meta("footnotes")[0])
        listed = "".join(html.element("li", note["content"], id=note["id"]) for note in notes)
        return item["content"].replace("<!-- wp:footnotes /-->", html.element("ol", listed), 1)
    return item["content"]


def _formula(tex: str) -> str:
    tex = re.sub(r"&(?:s|bg|fg)=[-\w]+", "", unescape(tex))  # its size and colours
    return f'<span data-math-style="inline">{escape(tex)}</span>'


def _holds_code(name: str) -> bool:
    return name in CODE or name in FORMULAS or name in shapes.languages()


def _unknown(tag: Tag) -> str:
    """Keeps the words, pictures and link that a reader may have seen."""
    values = tag.named.values()
    pictures = "".join(html.element("img", src=url) for url in values if shapes.ENDINGS["image"].search(url))
    wording = pictures + escape(tag.get(*shapes.WORDING))
    text = tag.body if tag.children is not None else f"[{tag.name}] {wording}".strip()
    if not tag.multiline and shapes.ADDRESS.fullmatch(url := tag.get("href", "url", "link")):
        text = html.element("a", text, href=url)
    return f"\n\n{wording}\n\n{text}\n\n" if tag.children is not None and (wording or tag.multiline) else text


def _shown(file: Attachment) -> str:
    if shapes.ENDINGS["image"].search(file.url):
        return html.figure(html.element("img", src=file.url, alt=file.alt or file.title), file.caption)
    return html.figure(html.element("a", escape(file.title or file.url), href=file.url), file.caption)


def _tokens(text: str) -> Iterator[Token]:
    """Brackets are ordinary text, unless they are closed, have named arguments or are WordPress's own."""
    closed = set(CLOSER.findall(text))
    start, scanned, code, in_element = 0, 0, "", False
    for match in SHORTCODE.finditer(text):
        doubled, closing, name, arguments, doubled_end = match.groups()
        is_tag = (
            name in closed
            or name in MEDIA
            or (name.isascii() and bool(re.match(r"""\s[\w-]+=["'\w]""", arguments)))
        )
        for edge in () if code else CODE_ELEMENT.finditer(text, scanned, match.start()):
            in_element = not edge[1]
        scanned = match.end()
        if in_element and not (doubled and doubled_end):  # as in a[i][k x=1]
            is_tag = name in closed and (name in CODE or is_restricting_shortcode(name, []))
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
            code = name if name in closed and not closing and _holds_code(name) else ""
    yield text[start:]
