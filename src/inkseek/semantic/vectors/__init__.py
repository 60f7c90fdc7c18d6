"""One space's vectors: in SQLite and searched by USearch, or in PostgreSQL and searched by pgvector."""
