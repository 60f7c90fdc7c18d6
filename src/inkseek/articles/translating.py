"""Starts translations, and notices when an original has moved on since."""

from msgspec.structs import replace
from sqlalchemy import select

from inkseek.articles.library import Articles
from inkseek.articles.model import Article, ArticleInput
from inkseek.articles.revisions import Revisions
from inkseek.articles.validation import clean_language
from inkseek.store import Store
from inkseek.store.tables.editing import translated_texts


def translatable_text(article: ArticleInput) -> str:
    return "\n\n".join(filter(None, (article.title, article.subtitle, article.summary, article.body)))


class Translating:
    def __init__(self, store: Store, articles: Articles) -> None:
        self._store = store
        self._articles = articles

    def start(self, original: Article, lang: str) -> Article:
        """The original's relative in that language, or else a new draft with the text to translate."""
        lang = clean_language(lang)
        for relative in (original, *self._articles.translations(original)):
            if relative.lang == lang and relative.state != "trashed":
                return relative
        blank = {"status": "draft", "path": "", "publish_at": None, "translation_of": original.id}
        translation = self._articles.save(replace(original.as_input(), lang=lang, **blank))
        self.mark_current(translation.id, original)
        return translation

    def mark_current(self, id: str, original: Article) -> None:
        self._remember(id, translatable_text(original))

    def outdated_original(self, translation: Article, original: Article) -> str | None:
        """The original as it was when translated, if it has changed since."""
        with self._store.read() as connection:
            seen = connection.scalar(select(translated_texts.c.original).filter_by(article_id=translation.id))
        if seen is None:
            seen = self._original_at(translation.version, original)
            self._remember(translation.id, seen)  # or the translation's next save would hide the change
        return seen if seen != translatable_text(original) else None

    def _original_at(self, version: int, original: Article) -> str:
        """For a translation that came by import or the API. Versions are moments, so they compare."""
        revisions = Revisions(self._store)
        versions = [each.version for each in revisions.of(original.id) if each.status != "discarded"]
        if original.version <= version or not versions:
            return translatable_text(original)
        then = next((each for each in versions if each <= version), versions[-1])
        return translatable_text(revisions.content(original.id, then))

    def _remember(self, id: str, text: str) -> None:
        with self._store.write() as tx:
            tx.upsert(translated_texts, [{"article_id": id, "original": text}])
