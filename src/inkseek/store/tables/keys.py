from sqlalchemy import JSON, Boolean, Column, Table, Text, false

from inkseek.store.tables import Instant, Key, metadata

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Key, primary_key=True),
    Column("digest", Key, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("collection", Text),
    Column("filters", JSON, nullable=False),
    Column("label", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("maker", Key),  # a user's name; empty when a command made the key for nobody
    Column("expression", Text, nullable=False, server_default=""),
    Column("expires_at", Instant),
    Column("parent", Key),
    Column("signs", Boolean, nullable=False, server_default=false()),
)
