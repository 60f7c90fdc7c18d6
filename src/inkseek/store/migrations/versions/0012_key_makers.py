"""Record who made each key, and end the keys whose collection was dropped.

The change log names every collection that there ever was, so a key made ahead of its collection stays.
"""

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("api_keys", sa.Column("maker", Key))
    op.execute(
        "DELETE FROM api_keys"
        " WHERE collection IN (SELECT key FROM changes WHERE topic = 'collections')"
        " AND collection NOT IN (SELECT name FROM generations WHERE state <> 'dropped')"
    )
