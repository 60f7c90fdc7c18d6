from sqlalchemy import JSON, BigInteger, Column, LargeBinary, Table, Text

from inkseek.store.tables import Instant, Key, metadata

# A name has one live generation. A load fills another beside it, and a dropped one waits to be emptied.
generations = Table(
    "generations",
    metadata,
    Column("uid", Key, primary_key=True),
    Column("name", Key, nullable=False, index=True),
    Column("state", Key, nullable=False),
    Column("build", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("fields", JSON, nullable=False),
    Column("declared", JSON, nullable=False),
    Column("short_titles", JSON, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("touched_at", Instant, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("uid", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("source", LargeBinary, nullable=False),  # JSON, as bytes because PostgreSQL's text refuses NUL
)
