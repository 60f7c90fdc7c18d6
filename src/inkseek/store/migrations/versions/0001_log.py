"""Create the log tables."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "changes",
        sa.Column("topic", Key, nullable=False),
        sa.Column("key", Key, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("topic", "key"),
    )
    op.create_index("changes_by_topic_position", "changes", ["topic", "position"])
    op.create_table(
        "index_faults",
        sa.Column("engine", Key, nullable=False),
        sa.Column("uid", Key, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("engine", "uid"),
    )
    op.create_table("log_head", sa.Column("position", sa.BigInteger(), nullable=False))
    op.execute("INSERT INTO log_head (position) VALUES (0)")
