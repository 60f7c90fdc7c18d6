"""Give keys a filter expression, an expiry and a parent, and say which of them sign secured keys."""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Instant, Key

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("api_keys", sa.Column("expression", sa.Text, nullable=False, server_default=""))
    op.add_column("api_keys", sa.Column("expires_at", Instant))
    op.add_column("api_keys", sa.Column("parent", Key))
    op.add_column("api_keys", sa.Column("signs", sa.Boolean, nullable=False, server_default=sa.false()))
