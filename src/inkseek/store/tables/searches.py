from sqlalchemy import BigInteger, Column, Integer, Table

from inkseek.store.tables import Key, metadata

# What was searched for, and never by whom.
searches = Table(
    "searches",
    metadata,
    Column("day", Integer, primary_key=True, autoincrement=False),  # since 1970, in UTC
    Column("collection", Key, primary_key=True),
    Column("text", Key, primary_key=True),
    Column("times", BigInteger, nullable=False),
    Column("times_empty", BigInteger, nullable=False),
)
