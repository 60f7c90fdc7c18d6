"""Create the views tables."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "daily_views",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("article_id", Key, nullable=False),
        sa.Column("views", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("day", "article_id"),
    )
    op.create_index("daily_views_by_article_id", "daily_views", ["article_id"])
