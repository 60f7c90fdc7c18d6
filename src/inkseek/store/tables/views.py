from sqlalchemy import BigInteger, Column, Date, Index, Table

from inkseek.store.tables import metadata
from inkseek.store.tables.articles import article_reference

daily_views = Table(
    "daily_views",
    metadata,
    Column("day", Date, primary_key=True),
    article_reference(primary_key=True),
    Column("views", BigInteger, nullable=False),
    Index(None, "article_id"),
)
