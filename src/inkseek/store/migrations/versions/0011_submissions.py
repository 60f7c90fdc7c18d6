"""Remember which of the admin's forms were acted on."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "submissions",
        sa.Column("id", Key, primary_key=True),
        sa.Column("sent_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("submissions_by_sent_at", "submissions", ["sent_at"])
