"""Checks and tidies what a writer gives, whether that is the editor, the API or an importer."""

import re
from datetime import UTC, datetime
from urllib.parse import unquote

import msgspec

from inkseek import limits
from inkseek.articles import urls
from inkseek.articles.model import ArticleInput
from inkseek.errors import BadInput, TooLarge
from inkseek.messages import Message

ID = re.compile(r"[A-Za-z0-9_-]{20}")
LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,3}")
# They show as nothing, and neither XML nor PostgreSQL can carry them all.
INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*|/(?![/\\])\S*", re.IGNORECASE)
ONE_LINE_FIELDS = ("title", "subtitle", "author", "cover", "link", "canonical", "feed_id")
# Dates that stay valid in every time zone.
EARLIEST, LATEST = datetime(2, 1, 1, tzinfo=UTC), datetime(9998, 1, 1, tzinfo=UTC)


def clean(given: ArticleInput, default_language: str) -> ArticleInput:
    check_size(given)
    lines = {name: _one_line(getattr(given, name)) for name in ONE_LINE_FIELDS}
    for name, what in (
        ("title", Message("title")),
        ("subtitle", Message("subtitle")),
        ("author", Message("author")),
    ):
        if len(lines[name]) > limits.TITLE_CHARS:
            raise BadInput(
                Message("The {what} is longer than {most} characters", what=what, most=limits.TITLE_CHARS)
            )
    if lines["link"] and not lines["link"].lower().startswith(("http://", "https://", "/")):
        raise BadInput(Message("The link must start with https://, http:// or /"))
    if lines["canonical"] and not WEB_ADDRESS.fullmatch(lines["canonical"]):
        raise BadInput(Message("The canonical address must start with https://, http:// or /"))
    return msgspec.structs.replace(
        given,
        **lines,
        body=INVISIBLE.sub("", given.body),
        summary=INVISIBLE.sub("", given.summary).strip(),
        lang=clean_language(given.lang or default_language),
        tags=_clean_terms(given.tags, Message("tag"), Message("tags")),
        categories=_clean_terms(given.categories, Message("category"), Message("categories")),
        series=_clean_terms(given.series, Message("series"), Message("series")),
        path=clean_path(given.path) if given.path.strip() else "",
        publish_at=given.publish_at and _clean_time(given.publish_at),
        revised_at=given.revised_at and _clean_time(given.revised_at),
        translation_of=check_id(given.translation_of) if given.translation_of else None,
    )


def check_size(given: ArticleInput | str) -> None:
    try:
        size = len(msgspec.json.encode(given))
    except UnicodeEncodeError:
        raise BadInput("The article holds half of a surrogate pair, which is not text") from None
    if size > limits.DOCUMENT_BYTES:
        raise TooLarge(
            Message(
                "An article may take {most} MB; this takes {size:,} bytes",
                most=limits.DOCUMENT_BYTES // limits.MB,
                size=size,
            )
        )


def check_id(id: str) -> str:
    if not ID.fullmatch(id):
        raise BadInput(
            Message("{id!r} is not an article id, which has 20 letters, digits, - or _", id=id[:50])
        )
    return id


def clean_language(lang: str) -> str:
    code = lang.strip().lower().replace("_", "-")
    if not LANGUAGE.fullmatch(code) or code == "api":
        raise BadInput(Message("{code!r} is not a language code such as en, zh or zh-tw", code=lang[:50]))
    return code


def clean_path(typed: str) -> str:
    """The decoded path, with one leading slash: two would make a link leave the site."""
    if "://" in typed:
        raise BadInput(
            Message("{url!r} is a whole URL; give only its path, such as /notes/first/", url=typed[:200])
        )
    path = re.sub("/+", "/", f"/{unquote(typed.strip())}")
    if len(path.encode(errors="replace")) > limits.PATH_BYTES:
        raise BadInput(Message("The address is longer than {most} bytes", most=limits.PATH_BYTES))
    if re.search(r"[\x00-\x1f\x7f\\\ud800-\udfff]|/\.\.?(/|$)", path):
        raise BadInput(
            Message(
                "The address {path!r} holds a control character, a backslash, or a . or .. folder",
                path=typed[:200],
            )
        )
    return path


def _one_line(text: str) -> str:
    return re.sub(r"[\r\n\t]+", " ", INVISIBLE.sub("", text)).strip()


def _clean_terms(terms: list[str], singular: str, plural: str) -> list[str]:
    by_key: dict[str, str] = {}
    for term in filter(None, map(_one_line, terms)):
        if len(term) > limits.TAG_CHARS:
            raise BadInput(
                Message(
                    "The {what} {term!r}… is longer than {most} characters",
                    what=singular,
                    term=term[:30],
                    most=limits.TAG_CHARS,
                )
            )
        by_key.setdefault(urls.tag_key(term), term)
    if len(by_key) > limits.TAG_COUNT:
        raise BadInput(
            Message(
                "An article may have {most} {what}; this has {count}",
                most=limits.TAG_COUNT,
                what=plural,
                count=len(by_key),
            )
        )
    return list(by_key.values())


def _clean_time(moment: datetime) -> datetime:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not EARLIEST < aware < LATEST:
        raise BadInput(Message("The time {moment} is out of range", moment=moment))
    return aware.astimezone(UTC)
