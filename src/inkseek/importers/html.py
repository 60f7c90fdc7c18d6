"""HTML bodies become Markdown where it can say the same, and stay HTML where it cannot."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import groupby
from textwrap import dedent

import html_to_markdown
import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from inkseek.articles.validation import INVISIBLE
from inkseek.errors import TooLarge
from inkseek.importers import markdown
from inkseek.markup.hidden import is_hidden
from inkseek.markup.parsing import parse
from inkseek.markup.plain_text import text_of
from inkseek.messages import Message

BLOCK_NAMES = (
    "address|article|aside|blockquote|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|form|"
    "h[1-6]|header|hr|li|main|nav|ol|p|pre|script|section|style|summary|table|tbody|td|tfoot|th|thead|tr|ul"
)
BLOCK = re.compile(f"{BLOCK_NAMES}|iframe")
HEADING = re.compile("h[1-6]")
WRAPPERS = {"div", "section", "article", "main"}
IN_MARKDOWN = re.compile("h[1-6]|p|ul|ol|li|blockquote|pre|code|a|em|strong|b|i|del|img|br|hr|span")
MEANINGFUL = frozenset(
    ["id", "name", "style", "hidden", "align", "dir", "lang", "reversed", "type", "width", "data-math-style"]
)
LAYOUT_CLASS = re.compile(r"\b(?:align(?:left|right|center)|gallery)\b")
CODE_LANGUAGE = re.compile(r"\b(?:language-|lang-|lang:|brush: ?)([\w+#-]+)")
MORE = re.compile(r"<!--\s*more\b")
REFERENCE = re.compile(
    r"&#(?:x0*1?[0-9a-f](?![0-9a-f])|0*(?:[12]?\d|3[01])(?!\d));?", re.I
)  # to a control character
PARSER = lxml.html.HTMLParser(huge_tree=True)
CONVERSION = html_to_markdown.ConversionOptions(
    escape_asterisks=True,
    escape_underscores=True,
    escape_misc=True,
    extract_metadata=False,
    preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),
)
MOST_DEPTH = 200


def to_markdown(html: str) -> str:
    # Input methods leave backspaces in text, and lxml refuses to move a text that has one.
    html = INVISIBLE.sub("", REFERENCE.sub(lambda found: unescape(found[0]), html))
    body = lxml.html.document_fromstring(f"<body>{html}", PARSER).body
    if body is None:
        return ""
    if body.xpath("*/" * MOST_DEPTH + "*"):
        raise TooLarge(Message("its HTML nests more than {depth} deep", depth=MOST_DEPTH))
    for picture in body.iter("img"):  # a script would have put these in place of the stand-in
        if real := picture.get("data-src") or picture.get("data-original") or picture.get("data-lazy-src"):
            picture.set("src", real)
    pieces: list[str] = []
    for plain, run in groupby(_blocks(body), key=lambda block: block[1]):
        texts = [text for text, _ in run]
        pieces += _converted(texts) if plain else texts
    return "\n".join(f"{piece}\n" for piece in pieces if piece)


def to_markdown_around_fences(text: str) -> str:
    """For an HTML file whose shortcodes have already become fenced code."""
    pieces = markdown.split_fences(text)
    return "\n".join(f"{dedent(piece)}\n" if fenced else to_markdown(piece) for piece, fenced in pieces)


def to_text(html: str) -> str:
    """For titles and excerpts that a tool stores as HTML."""
    inline = r"</?(?:a|b|i|u|s|em|strong|span|code|sup|sub|small|mark|del|ins|abbr|cite|kbd|q)(?:\s[^<>]*+)?>"
    spaced = r"<!--[^<>]*+>|</?(?:p|br|div|li|ul|ol|h[1-6]|blockquote|img)(?:\s[^<>]*+)?/?>"
    return " ".join(unescape(re.sub(spaced, " ", re.sub(inline, "", html))).split())


def _blocks(parent: HtmlElement) -> Iterator[tuple[str, bool]]:
    """Each block: as HTML that is fit to convert (true), or else ready for the Markdown file."""
    loose = lxml.html.Element("p")
    loose.text = parent.text
    for child in list(parent):
        more = isinstance(child, lxml.html.HtmlComment) and MORE.match(str(child))
        if not BLOCK.fullmatch(str(child.tag)) and not more:
            loose.append(child)
            continue
        yield from _block(loose)
        loose = lxml.html.Element("p")
        loose.text, child.tail = child.tail, None
        yield from [("<!--more-->", False)] if more else _block(child)
    yield from _block(loose)


def _block(element: HtmlElement) -> Iterator[tuple[str, bool]]:
    if element.tag in WRAPPERS and not _is_styled(element):
        yield from _blocks(element)
        return
    more = any(MORE.match(str(comment)) for comment in element.iter(etree.Comment))
    etree.strip_tags(element, etree.Comment)
    anchor = element.attrib.pop("id", "") if HEADING.fullmatch(str(element.tag)) else ""
    if element.tag == "p" and not len(element) and not (element.text or "").strip():
        pass
    elif element.tag == "pre" and not (element.xpath(".//a | .//img") or is_hidden(dict(element.attrib))):
        yield _code(element), False
    elif not all(IN_MARKDOWN.fullmatch(str(inner.tag)) and not _is_styled(inner) for inner in element.iter()):
        element.attrib.update({"id": anchor} if anchor else {})
        yield markdown.html_block(_source(element)), False
    elif re.fullmatch(r"[\w-]+", anchor):
        yield f"{_convert(_source(element))} {{#{anchor}}}", False
    else:
        yield _source(element), True
    if more:
        yield "<!--more-->", False


def _is_styled(element: HtmlElement) -> bool:
    return not MEANINGFUL.isdisjoint(element.attrib) or bool(LAYOUT_CLASS.search(element.get("class", "")))


def _code(pre: HtmlElement) -> str:
    for line_break in pre.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    named = CODE_LANGUAGE.search(" ".join(inner.get("class", "") for inner in pre.iter("pre", "code")))
    return markdown.code_block(pre.text_content().strip("\n"), named[1] if named else pre.get("lang", ""))


def _source(element: HtmlElement) -> str:
    return lxml.html.tostring(element, encoding="unicode", with_tail=False)


def _converted(blocks: list[str]) -> list[str]:
    """Markdown cannot say all that these tags can: `<b>Note:</b>x` would show its asterisks."""
    text = _convert(html := "".join(blocks))
    if _characters(parse(text)) == _characters(html):
        return [text]
    if len(blocks) == 1:
        return [markdown.html_block(html)]
    return [piece for block in blocks for piece in _converted([block])]


def _characters(html: str) -> str:
    return "".join(text_of(html).split())


def _convert(html: str) -> str:
    text = (html_to_markdown.convert(html, CONVERSION).content or "").strip()
    # The converter knows nothing of formulas, and escapes hyphens that could never start a list.
    return markdown.outside_code(text, lambda prose: re.sub(r"(?<=\w)\\-", "-", prose).replace("$", r"\$"))


def element(name: str, inside: str | None = None, /, **attributes: object) -> str:
    """HTML for one element. Empty attributes are left out; a final underscore allows `class_`."""
    written = "".join(
        f' {key.rstrip("_")}="{escape(str(value))}"' for key, value in attributes.items() if value
    )
    return f"<{name}{written}>" + ("" if inside is None else f"{inside}</{name}>")


def figure(inside: str, caption: str | None = "", class_: str = "") -> str:
    return element("figure", inside + (element("figcaption", caption) if caption else ""), class_=class_)
