"""Saves a user's public profile. Their posts' bylines follow a change of name."""

from functools import partial

from msgspec.structs import replace
from sqlalchemy import Connection, select, update

from inkseek.accounts.ownership import articles_of
from inkseek.accounts.roles import includes
from inkseek.accounts.users import LOCK, User, is_public_name_taken, read_user
from inkseek.articles import urls
from inkseek.articles.bylines import Profile, check_profile, names_in
from inkseek.articles.drafts import amend_working_draft
from inkseek.articles.model import ArticleInput
from inkseek.articles.repository import Articles
from inkseek.articles.site import put_profile
from inkseek.articles.writer import Write
from inkseek.errors import Conflict
from inkseek.messages import Message
from inkseek.store import Store
from inkseek.store.database import batched
from inkseek.store.tables.accounts import users
from inkseek.store.tables.articles import article_terms, articles


class Profiles:
    def __init__(self, store: Store, articles: Articles) -> None:
        self._store = store
        self._articles = articles

    def save(self, user_name: str, profile: Profile) -> None:
        check_profile(profile)
        with self._store.write(lock=LOCK) as tx:
            user = read_user(tx.connection, user_name)
            is_new_name = profile.name and urls.tag_key(profile.name) != urls.tag_key(user.public_name)
            if is_new_name and _is_anothers(tx.connection, profile.name, user):
                raise Conflict(Message("Someone else writes here as {name}.", name=profile.name))
            tx.execute(update(users).where(users.c.name == user.name).values(public_name=profile.name))
            put_profile(tx, user.public_name, profile)
        if user.public_name and profile.name not in ("", user.public_name):
            self._rename(user, profile.name)

    def _rename(self, user: User, new_name: str) -> None:
        """An article that someone saves at this very moment keeps the byline that they gave it."""

        def renamed(content: ArticleInput) -> ArticleInput:
            names = [new_name if name == user.public_name else name for name in names_in(content.author)]
            return replace(content, author=", ".join(names))

        query = select(articles.c.id, articles.c.author).where(articles.c.id.in_(articles_of(user.name)))
        with self._store.read() as connection:
            ids = [id for id, byline in connection.execute(query) if user.public_name in names_in(byline)]
        for batch in batched(ids, 200):
            writes = []
            for article in self._articles.find(batch).values():
                content, version = renamed(article.as_input()), article.version
                amend = partial(amend_working_draft, old_version=version, change=renamed)
                writes.append(Write(input=content, id=article.id, expected_version=version, also=amend))
            self._articles.save_many(writes)


def _is_anothers(connection: Connection, name: str, user: User) -> bool:
    """An editor may take the byline of imported posts. An author may not, since that takes their page."""
    others_posts = select(article_terms.c.article_id).where(
        article_terms.c.taxonomy == "authors",
        article_terms.c.key == urls.tag_key(name),
        article_terms.c.article_id.not_in(articles_of(user.name)),
    )
    is_on_others_posts = not includes(user.role, "editor") and connection.scalar(others_posts.limit(1))
    return bool(is_on_others_posts) or is_public_name_taken(connection, name)
