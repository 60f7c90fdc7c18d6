"""Create the articles tables."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "articles",
        sa.Column("id", Key, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("state", Key, nullable=False),
        sa.Column("kind", Key, nullable=False),
        sa.Column("lang", Key, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("path_key", Key, nullable=True),
        sa.Column("family", Key, nullable=False),
        sa.Column("publish_at", sa.BigInteger(), nullable=True),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("views", sa.BigInteger(), nullable=False),
        sa.Column("status", Key, nullable=False),
        sa.Column("was_public", sa.Boolean(), nullable=False),
        sa.Column("translation_of", Key, nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("subtitle", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("cover", sa.Text(), nullable=False),
        sa.Column("picture", sa.Text(), nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("intro", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("path_key"),
    )
    op.create_index("articles_by_family", "articles", ["family"])
    op.create_index(
        "articles_by_state_kind_lang_publish_at_id", "articles", ["state", "kind", "lang", "publish_at", "id"]
    )
    op.create_index("articles_by_state_kind_publish_at_id", "articles", ["state", "kind", "publish_at", "id"])
    op.create_index(
        "articles_by_state_updated_at_id_kind_lang", "articles", ["state", "updated_at", "id", "kind", "lang"]
    )
    op.create_index(
        "articles_by_updated_at_id_state_kind_lang", "articles", ["updated_at", "id", "state", "kind", "lang"]
    )
    op.create_table(
        "origins",
        sa.Column("origin", Key, nullable=False),
        sa.Column("article_id", Key, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("origin"),
    )
    op.create_table(
        "site_settings",
        sa.Column("name", Key, nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "article_tags",
        sa.Column("article_id", Key, nullable=False),
        sa.Column("key", Key, nullable=False),
        sa.Column("name", Key, nullable=False),
        sa.Column("lang", Key, nullable=False),
        sa.Column("publish_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id", "key"),
    )
    op.create_index(
        "article_tags_by_key_lang_publish_at_article_id",
        "article_tags",
        ["key", "lang", "publish_at", "article_id"],
    )
    op.create_index("article_tags_by_lang_key_name", "article_tags", ["lang", "key", "name"])
    op.create_table(
        "article_texts",
        sa.Column("article_id", Key, nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("toc", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("html", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_table(
        "comments",
        sa.Column("article_id", Key, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("reply_to", sa.Integer(), nullable=True),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("written_at", sa.BigInteger(), nullable=True),
        sa.Column("html", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id", "number"),
    )
    op.create_table(
        "redirects",
        sa.Column("key", Key, nullable=False),
        sa.Column("article_id", Key, nullable=True),
        sa.Column("target", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("redirects_by_article_id", "redirects", ["article_id"])
