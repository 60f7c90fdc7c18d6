"""Create the log tables."""

from uuid import uuid4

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
    op.create_table(
        "log_head",
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("store_id", sa.Text(), nullable=False),
    )
    op.create_table(
        "node_claim",
        sa.Column("name", Key, nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.execute(sa.text("INSERT INTO log_head VALUES (0, :id)").bindparams(id=uuid4().hex))
