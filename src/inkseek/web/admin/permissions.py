"""Who may do what in the admin. A route that is not in the table below is refused to everyone."""

from collections.abc import Sequence
from typing import Literal

from flask import g, request
from sqlalchemy import Select

from inkseek.accounts.ownership import Ownership, articles_of, uploads_of
from inkseek.accounts.roles import KEY_HOLDER, Role, includes
from inkseek.articles.drafts import Edit
from inkseek.articles.model import ArticleInput
from inkseek.articles.urls import is_own_page
from inkseek.articles.validation import ID, clean_language, clean_path
from inkseek.errors import Forbidden
from inkseek.messages import Message
from inkseek.web.context import current

# The least role for each route. For an author, a route's `id` must also name an article of their own.
NEEDED: dict[str, Role | Literal["anyone"]] = {
    "static": "anyone",
    "login.log_in": "anyone",
    "login.session": "anyone",
    "login.set_up": "anyone",
    "previews.shared": "anyone",
    "previews.pane": "anyone",  # it is empty, and a frame has no login
    "login.log_out": "author",
    "dashboard.show": "author",
    "account.show": "author",
    "account.two_step": "author",
    "articles.show": "author",
    "editor.new": "author",
    "editor.edit": "author",
    "editor.submit": "author",
    "editor.offer_address": "author",
    "history.show": "author",
    "previews.render": "author",
    "previews.whole_page": "author",
    "comments.show": "author",
    "comments.of_article": "author",
    "media.show": "author",
    "redirects.show": "editor",
    "collections.show": "owner",
    "collections.one": "owner",
    "imports.show": "owner",
    "keys.show": KEY_HOLDER,
    "settings.show": "owner",
    "settings.appearance": "owner",
    "settings.comments": "owner",
    "users.show": "owner",
}

# These change the site beyond the post itself, or speak for someone else.
EDITORS_FIELDS = ("author", "kind", "pinned")


def is_open() -> bool:
    return NEEDED.get(_view()) == "anyone"


def check_route() -> None:
    """For a request that has a login."""
    if (needed := NEEDED.get(_view())) == "anyone":
        return
    if not needed:
        raise Forbidden(f"Nobody may open {_view()}, because web/admin/permissions.py does not list it.")
    require(needed)
    if (id := (request.view_args or {}).get("id")) is not None:
        if _view() == "editor.submit" and ID.fullmatch(id):
            Ownership(current().store).reserve(id, g.login.user_name)
        require_articles([id])


def has_role(role: Role) -> bool:
    return includes(g.login.role, role)


def may_open(view: str) -> bool:
    needed = NEEDED.get(view)
    return needed is not None and (needed == "anyone" or has_role(needed))


def require(role: Role) -> None:
    if not has_role(role):
        raise Forbidden(Message("Your role does not allow that. An owner can change it."))


def may_edit(ids: Sequence[str]) -> set[str]:
    if has_role("editor"):
        return set(ids)
    owners = Ownership(current().store).of(list(filter(ID.fullmatch, ids)))
    return {id for id, name in owners.items() if name == g.login.user_name}


def require_articles(ids: Sequence[str]) -> None:
    if not may_edit(ids).issuperset(ids):
        raise Forbidden(Message("As an author, you can open only your own articles."))


def visible_articles() -> Select[str] | None:
    """None is all of them."""
    return None if has_role("editor") else articles_of(g.login.user_name)


def visible_files() -> Select[str] | None:
    """Others' uploads may belong to their drafts."""
    return None if has_role("editor") else uploads_of(g.login.user_name)


def locked_fields() -> Sequence[str]:
    return () if has_role("editor") else EDITORS_FIELDS


def readable(edit: Edit) -> Edit | None:
    """Of someone else's article, an author gets only what readers get."""
    article = edit.article
    if may_edit([article.id]):
        return edit
    return Edit(article, article.as_input(), edit.basis) if article.state == "published" else None


def check_publishing(id: str, content: ArticleInput) -> None:
    """An author's post may not add a language to the site, or take the place of a list or an old address."""
    if has_role("editor"):
        return
    app = current()
    languages = app.site.current.languages
    if content.lang and clean_language(content.lang) not in languages:
        raise Forbidden(
            Message("The site has no pages in this language yet. Ask an editor to publish the first.")
        )
    if not content.path.strip() or app.catalog.resolve(path := clean_path(content.path)):
        return  # its own, or refused as another article's
    redirect = app.redirects.find(path)
    is_taken = path in app.site.current.root_files or is_own_page(path, languages)
    if is_taken or (redirect and redirect.article_id != id):
        raise Forbidden(Message("The address {path} leads somewhere already. Choose another.", path=path))


def _view() -> str:
    return (request.endpoint or "").removeprefix("admin.")
