"""Let searches of the site find and filter by categories and series."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    generations = sa.table("generations", sa.column("uid"), sa.column("fields", sa.JSON()))
    is_the_site = generations.c.uid == "articles"
    connection = op.get_bind()
    if fields := connection.scalar(sa.select(generations.c.fields).where(is_the_site)):
        fields |= {"categories": "text", "series": "text"}
        connection.execute(generations.update().where(is_the_site).values(fields=fields))
