"""Create the searches tables."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "searches",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("collection", Key, nullable=False),
        sa.Column("text", Key, nullable=False),
        sa.Column("times", sa.BigInteger(), nullable=False),
        sa.Column("times_empty", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", "collection", "text"),
    )
