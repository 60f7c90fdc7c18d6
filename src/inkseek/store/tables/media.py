from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from inkseek.store.tables import Instant, Key, metadata

media = Table(
    "media",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("width", Integer),
    Column("height", Integer),
    Column("scalable", Boolean, nullable=False),
    Column("added_at", Instant, nullable=False),
    Index(None, "added_at", "id"),
)

# In parts, so that a range of a film, or a slow reader, holds little memory.
media_parts = Table(
    "media_parts",
    metadata,
    Column("media_id", Key, ForeignKey("media.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# Empty data records that the picture cannot be scaled, so that nobody tries again.
scaled_pictures = Table(
    "scaled_pictures",
    metadata,
    Column("media_id", Key, ForeignKey("media.id", ondelete="CASCADE"), primary_key=True),
    Column("width", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
