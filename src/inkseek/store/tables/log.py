from sqlalchemy import BigInteger, Column, Index, Table, Text

from inkseek.store.tables import Instant, Key, metadata

# One row. Writers lock it last and hold it until they commit, so log order is commit order.
log_head = Table(
    "log_head",
    metadata,
    Column("position", BigInteger, nullable=False),
    Column("store_id", Text, nullable=False),
)

# Only the latest change of each thing is kept: readers fetch its present state, so the log needs no pruning.
changes = Table(
    "changes",
    metadata,
    Column("topic", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Index(None, "topic", "position"),
)

# At most one row: who is running on this database.
node_claim = Table(
    "node_claim", metadata, Column("name", Key, primary_key=True), Column("until", Instant, nullable=False)
)

# Why the indexer is stuck, for whoever waits for it in another process.
index_faults = Table(
    "index_faults",
    metadata,
    Column("engine", Key, primary_key=True),
    Column("uid", Key, primary_key=True),
    Column("reason", Text, nullable=False),
    Column("seen_at", Instant, nullable=False),
)
