"""Renders the templates, with no need for a request. docs/themes.md says how to override them."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    TemplateSyntaxError,
    pass_context,
)
from jinja2.runtime import Context
from markupsafe import Markup
from msgspec.structs import replace

from inkseek.app import Inkseek
from inkseek.articles import bylines, urls
from inkseek.articles.catalog import Neighbours
from inkseek.articles.model import Article, Card
from inkseek.articles.site import SiteSettings
from inkseek.comments import addresses
from inkseek.comments.model import CommentInput
from inkseek.errors import BadInput
from inkseek.markup import render
from inkseek.messages import translate
from inkseek.web.i18n import Catalogues
from inkseek.web.locales import text_direction
from inkseek.web.page_cache.renderer import COMMENT_FORM
from inkseek.web.site import template_filters
from inkseek.web.site.accent import legible
from inkseek.web.site.assets import Assets
from inkseek.web.site.links import Links, with_query
from inkseek.web.site.policy import security_headers
from inkseek.web.site.sharing import sharing_picture, structured_data

BUILT_IN = Path(__file__).parent
KEPT_CARDS = 512
# A sanitised body holds no comments, and any other text has its "<" escaped.
SLOT = Markup("<!--recommendations-->")


class Theme:
    """Wherever a method takes `root`, it is the path at which the site is mounted, or empty."""

    def __init__(self, app: Inkseek) -> None:
        self._app = app
        own = app.settings.data / "theme"
        self.assets = Assets(BUILT_IN / "static", own / "static")
        built_in = FileSystemLoader(BUILT_IN / "templates")
        overrides = FileSystemLoader(own / "templates", encoding="utf-8-sig")
        self._templates = Environment(
            loader=ChoiceLoader([overrides, built_in, PrefixLoader({"default": built_in})]),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(
            urls=urls, bylines=bylines, with_query=with_query, each_as=self._each_as
        )
        self._templates.globals.update(sharing_picture=sharing_picture, structured_data=structured_data)
        self._templates.globals.update(comments_url=addresses.comments_url, comment_url=addresses.comment_url)
        self._templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        self._templates.filters.update({function.__name__: function for function in template_filters.ALL})
        self._templates.filters.update(direction=text_direction, markdown=_markdown, legible=legible)
        self.catalogues = catalogues = Catalogues("site", BUILT_IN / "locales", own / "locales")
        catalogues.install(self._templates)
        if own.is_dir():
            self._check(overrides.list_templates(), catalogues)
        self._rendered_card = lru_cache(KEPT_CARDS)(self._render_card)
        # Tells pages of this theme from another's, in a cache that outlives the process.
        self.fingerprint = _fingerprint(BUILT_IN, own)

    def render(self, template: str, lang: str, root: str, request_base: str = "", **values: Any) -> str:
        site, taxonomies = public_settings(self._app), self._app.catalog.taxonomies(lang)
        links = Links(site, self.assets, root, request_base)
        return self._templates.get_template(template).render(
            values, site=site, lang=lang, links=links, root=root, zone=site.zone, taxonomies=taxonomies
        )

    def headers(self) -> dict[str, str]:
        return dict(security_headers(self._app.site.current.snippets))

    def asset_url(self, name: str, root: str = "") -> str:
        return root + self.assets.url(name)

    def article_page(self, article: Article, root: str = "") -> tuple[str, str]:
        """The page before and after its recommendations."""
        before, _, after = self._article(article, root, preview=False).partition(SLOT)
        return before, after

    def preview_page(self, article: Article, root: str = "") -> str:
        return self._article(article, root, preview=True).replace(SLOT, "")

    def card_set(self, cards: Sequence[Card], lang: str, root: str = "") -> str:
        return self.render("cards.html", lang, root, cards=cards)

    def sidebar(self, cards: Sequence[Card], lang: str, root: str = "") -> str:
        return self.render("sidebar.html", lang, root, cards=cards)

    def signed_time(self, signed: str = "") -> Markup:
        """A field of the comment form. It names its form, so it may stand anywhere in the page."""
        field = Markup('<input type="hidden" name="time" value="{}" form="{}">')
        return field.format(self._app.signed_times.renewed(signed), COMMENT_FORM)

    def translate(self, message: object, lang: str) -> str:
        return translate(message, self.catalogues.get(lang).gettext)

    def discussion(self, id: str, kind: str) -> dict[str, Any]:
        """The variables of comments.html, as they are on an article's own page."""
        discussions = self._app.discussions
        return {
            "comments": self._app.comments.shown(id),
            "comment_page": 1,
            "takes_comments": discussions.takes_comments(id, kind),
            "takes_email": discussions.has_mail,
            "typed": CommentInput(),
        }

    def _check(self, templates: list[str], catalogues: Catalogues) -> None:
        """A mistake in the author's own files stops the start, instead of breaking pages later."""
        for lang in catalogues.languages():
            catalogues.get(lang)
        for name in templates:
            try:
                if name.endswith((".html", ".xml", ".txt")) and not name.startswith("."):
                    self._templates.get_template(name)
            except (TemplateSyntaxError, UnicodeError) as error:
                line = f", line {error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
                raise BadInput(f"Cannot read theme/templates/{name}{line}: {error}") from None

    @pass_context
    def _each_as(self, context: Context, template: str, cards: Sequence[Card]) -> Markup:
        """The same few cards come up in set after set, so each is rendered once."""
        setting = context["lang"], context["root"], context["zone"]
        return Markup("".join([self._rendered_card(template, card, *setting) for card in cards]))

    def _render_card(self, template: str, card: Card, lang: str, root: str, _zone: object) -> str:
        return self.render(template, lang, root, card=card)

    def _article(self, article: Article, root: str, preview: bool) -> str:
        translations = {entry.lang: entry.url for entry in self._app.catalog.translations(article.id)}
        around = Neighbours() if preview else self._app.catalog.neighbours(article.id)
        linked = [around.older, around.newer, *(part for place in around.series for part in place.nearby)]
        cards = {card.id: card for card in self._app.articles.cards(entry.id for entry in linked if entry)}
        return self.render(
            "article.html",
            article.lang,
            root,
            article=article,
            canonical=article.url,
            translations=translations,
            older=around.older and cards.get(around.older.id),
            newer=around.newer and cards.get(around.newer.id),
            series=[
                (name, place, [cards[part.id] for part in place.nearby if part.id in cards])
                for name, place in zip(article.series, around.series, strict=False)
            ],
            cover=article.cover and self._app.media.describe(article.cover),
            preview=preview,
            noindex=preview or article.noindex or article.state != "published",
            recommendations=SLOT,
            **self.discussion(article.id, article.kind),
        )


def public_settings(app: Inkseek) -> SiteSettings:
    """While the default language has no posts, the first one that has some stands in for it."""
    site = app.site.current
    first = app.catalog.first_language(site.languages)
    if first == site.default_language:
        return site
    return replace(site, languages=(first, *(lang for lang in site.languages if lang != first)))


@lru_cache(maxsize=8)
def theme_of(app: Inkseek) -> Theme:
    return Theme(app)


def _fingerprint(*folders: Path) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for part in ("templates", "static", "locales"):
            for file in sorted(filter(Path.is_file, (folder / part).rglob("*"))):
                digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:12]


@lru_cache(maxsize=32)
def _markdown(text: str) -> str:
    return render(text).html
