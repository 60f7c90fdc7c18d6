"""One space's vectors: in SQLite and searched by NumKong, or in PostgreSQL and searched by pgvector."""
