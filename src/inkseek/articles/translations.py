"""Starts translations, and notices when an original has moved on since.

An original's text is the one in its editor, whether or not that is published yet.
"""

from typing import get_args

from msgspec.structs import replace
from sqlalchemy import select

from inkseek.articles.drafts import Drafts, Edit
from inkseek.articles.model import Article, ArticleInput, Status
from inkseek.articles.repository import Articles
from inkseek.articles.revisions import Basis, Revisions
from inkseek.articles.validation import INVISIBLE, check_size, clean_language
from inkseek.store import Store
from inkseek.store.tables.editing import translated_texts

# These belong to one page, so a translation starts without them.
NOT_COPIED = {"path": "", "publish_at": None, "revised_at": None, "canonical": "", "feed_id": ""}


def unix_lines(text: str) -> str:
    """Browsers send line ends in their own way."""
    return text.replace("\r\n", "\n")


def translatable_text(article: ArticleInput) -> str:
    parts = (article.title, article.subtitle, article.summary, article.body)
    return unix_lines(INVISIBLE.sub("", "\n\n".join(filter(None, parts))))


class Translations:
    def __init__(self, store: Store, articles: Articles, drafts: Drafts) -> None:
        self._store = store
        self._articles = articles
        self._drafts = drafts

    def start(self, original: Edit, lang: str, new_id: str) -> Article:
        """The original's relative in that language, or else a new draft with the text to translate."""
        lang = clean_language(lang)
        for relative in (original.article, *self._articles.translations(original.article)):
            if relative.lang == lang and relative.state != "trashed":
                return relative
        copy = replace(original.content, lang=lang, translation_of=original.article.id, **NOT_COPIED)
        translation = self._drafts.save(new_id, copy, Basis()).article
        self.mark_translated(translation.id, translatable_text(original.content))
        return translation

    def mark_translated(self, id: str, original_text: str) -> None:
        """Note the original's text as the translator saw it. Later changes are shown against this."""
        check_size(original_text)
        with self._store.write() as tx:
            tx.upsert(translated_texts, [{"article_id": id, "original": INVISIBLE.sub("", original_text)}])

    def outdated_original(self, translation: Article, original: Edit) -> str | None:
        """The original as it was when translated, if it has changed since."""
        with self._store.read() as connection:
            seen = connection.scalar(select(translated_texts.c.original).filter_by(article_id=translation.id))
        if seen is None:
            seen = self._original_at(translation.version, original.article)
            self.mark_translated(translation.id, seen)  # or the translation's next save would hide the change
        seen = unix_lines(seen)
        return seen if seen != translatable_text(original.content) else None

    def _original_at(self, version: int, original: Article) -> str:
        """For a translation that came by import or the API. Versions are moments, so they compare."""
        revisions = Revisions(self._store)
        versions = [each.version for each in revisions.of(original.id) if each.status in get_args(Status)]
        if original.version <= version or not versions:
            return translatable_text(original)
        then = next((each for each in versions if each <= version), versions[-1])
        return translatable_text(revisions.content(original.id, then))
