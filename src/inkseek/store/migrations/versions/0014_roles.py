"""Give users roles, articles and uploads, and file the published posts under their bylines' names.

Until now every user could do everything, so all become owners.
"""

import re
import unicodedata

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("users", sa.Column("role", sa.Text(), nullable=False, server_default="owner"))
    op.add_column("users", sa.Column("public_name", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "article_owners",
        sa.Column("article_id", Key, primary_key=True),
        sa.Column("user_name", Key, sa.ForeignKey("users.name", ondelete="CASCADE"), nullable=False),
    )
    op.create_index("article_owners_by_user_name", "article_owners", ["user_name"])
    op.create_table(
        "uploads",
        sa.Column("user_name", Key, sa.ForeignKey("users.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("media_id", Key, sa.ForeignKey("media.id", ondelete="CASCADE"), primary_key=True),
    )
    op.create_index("uploads_by_media_id", "uploads", ["media_id"])
    _file_posts_under_their_authors()


def _file_posts_under_their_authors() -> None:
    """The rules for names and keys are spelt out, since a migration must not change when the code does."""
    connection = op.get_bind()
    is_listed = "state = 'published' AND kind = 'post' AND author <> ''"
    insert = sa.text(
        "INSERT INTO article_terms (article_id, taxonomy, key, name, lang, publish_at)"
        " VALUES (:id, 'authors', :key, :name, :lang, :publish_at) ON CONFLICT DO NOTHING"
    )
    posts = connection.execute(
        sa.text(f"SELECT id, author, lang, publish_at FROM articles WHERE {is_listed}")
    )
    rows = [
        {"id": id, "key": _key(name), "name": name, "lang": lang, "publish_at": publish_at}
        for id, byline, lang, publish_at in posts
        for name in map(str.strip, re.split("[,，、]", byline))
        if 0 < len(name) <= 200
    ]
    if rows:
        connection.execute(insert, rows)


def _key(name: str) -> str:
    key = re.sub(r"[\s/\\]+", "-", unicodedata.normalize("NFKC", name).casefold().strip())
    return key if key.strip(".") else f"_{key}"
