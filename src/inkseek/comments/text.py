"""Checks what a stranger typed, and turns the subset of Markdown that comments allow into HTML."""

import re
from itertools import accumulate

import comrak
import nh3

from inkseek import limits
from inkseek.comments.model import CommentInput
from inkseek.errors import BadInput, TooLarge
from inkseek.mail import clean_address
from inkseek.markup.prose import polish
from inkseek.messages import Message

EXTENSIONS = comrak.ExtensionOptions()
EXTENSIONS.cjk_friendly_emphasis = True
OUTPUT = comrak.RenderOptions()
OUTPUT.escape = True  # HTML is shown as it was typed
OUTPUT.hardbreaks = True
CLEANER = nh3.Cleaner(
    tags={"a", "blockquote", "br", "code", "em", "li", "ol", "p", "pre", "strong", "ul"},
    attributes={"*": set(), "a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    link_rel="nofollow ugc noopener",
)

# Starts of lines that the parser would take for a block of HTML, or for a link's definition.
BLOCK_START = re.compile(r"^[ \t>*+\d.)-]*+(?=<|(\[[^\[\]\n]+\]):)", re.MULTILINE)
MASK = "\ufdd0"  # a noncharacter, which makes its line plain text
PICTURE = re.compile(r'<img src="([^"]*)" alt="([^"]*)"[^>]*>')
HEADING = re.compile(r"<(/?)h[1-6]>")
NESTING_TAG = re.compile(r"<(/?)(?:blockquote|em|ol|strong|ul)\b")
# Control characters, and those that reverse the direction of the text around them.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
VISIBLE = re.compile("[^\\s\u200b-\u200f\u2060\u3164\ufeff]")
ADDRESS_IN_NAME = re.compile(r"\w@[\w-]+\.\w")


def clean(typed: CommentInput) -> CommentInput:
    name = " ".join(UNPRINTABLE.sub("", typed.name).split())
    if not VISIBLE.search(name):
        raise BadInput(Message("Give a name to show with your comment."))
    if len(name) > limits.COMMENT_NAME_CHARS:
        raise TooLarge(Message("A name may have {most} characters.", most=limits.COMMENT_NAME_CHARS))
    if ADDRESS_IN_NAME.search(name):
        raise BadInput(Message("Everyone will see your name, so it cannot be an e-mail address."))
    email = typed.email.strip() and clean_address(typed.email)
    if email is None:
        raise BadInput(Message("That is not an e-mail address. Correct it, or leave it empty."))
    return CommentInput(name=name, text=clean_text(typed.text), email=email, reply_to=typed.reply_to)


def clean_text(typed: str) -> str:
    text = UNPRINTABLE.sub("", typed).rstrip().lstrip("\n")
    if len(text) > limits.COMMENT_CHARS:
        raise TooLarge(
            Message(
                "A comment may have {most:,} characters, and this one has {count:,}.",
                most=limits.COMMENT_CHARS,
                count=len(text),
            )
        )
    return text


def to_html(text: str) -> str:
    html = comrak.render_markdown(BLOCK_START.sub(_masked, text), EXTENSIONS, None, OUTPUT).replace(MASK, "")
    depths = accumulate(-1 if closing else 1 for closing in NESTING_TAG.findall(html))
    if max(depths, default=0) > limits.COMMENT_DEPTH:
        raise TooLarge(
            Message("Quotations, lists and emphasis may nest {most} deep.", most=limits.COMMENT_DEPTH)
        )
    # A picture would tell its host who reads the page, so it becomes a link.
    html = PICTURE.sub(lambda picture: f'<a href="{picture[1]}">{picture[2] or picture[1]}</a>', html)
    html = html.replace('<a href=""', "<a")  # what the parser leaves of a dangerous address
    html = CLEANER.clean(polish(HEADING.sub(r"<\1p>", html), ""))
    if not VISIBLE.search(re.sub("<[^>]*>|&nbsp;", "", html)):
        raise BadInput(Message("The comment is empty."))
    return html


def _masked(start: re.Match[str]) -> str:
    """HTML would lose its line breaks, and an unused definition such as `[Edit]: fixed` would vanish."""
    is_used_definition = start[1] and start.string.casefold().count(start[1].casefold()) > 1
    return start[0] if is_used_definition else start[0] + MASK
