"""Give articles categories, series, pins and search-engine fields. Tags become one taxonomy of several."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for column in (
        sa.Column("categories", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("series", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("pinned", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("revised_at", sa.BigInteger(), nullable=True),
        sa.Column("canonical", sa.Text(), nullable=False, server_default=""),
        sa.Column("noindex", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("feed_id", sa.Text(), nullable=False, server_default=""),
        sa.Column("markup_version", sa.Integer(), nullable=False, server_default="0"),
    ):
        op.add_column("articles", column)
    op.create_index("articles_by_pinned", "articles", ["pinned"])
    op.create_index("articles_by_markup_version", "articles", ["markup_version"])
    op.create_table(
        "article_terms",
        sa.Column("article_id", Key, nullable=False),
        sa.Column("taxonomy", Key, nullable=False),
        sa.Column("key", Key, nullable=False),
        sa.Column("name", Key, nullable=False),
        sa.Column("lang", Key, nullable=False),
        sa.Column("publish_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id", "taxonomy", "key"),
    )
    op.execute(
        "INSERT INTO article_terms (article_id, taxonomy, key, name, lang, publish_at)"
        " SELECT article_id, 'tags', key, name, lang, publish_at FROM article_tags"
    )
    op.drop_table("article_tags")
    for columns in (
        ["taxonomy", "key", "lang", "publish_at", "article_id"],
        ["taxonomy", "lang", "key", "name"],
    ):
        op.create_index(f"article_terms_by_{'_'.join(columns)}", "article_terms", columns)
