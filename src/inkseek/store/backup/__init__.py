"""Backups: one file with every table and the theme, which restores to SQLite or PostgreSQL alike."""

from inkseek.store.backup.restoring import restore_backup
from inkseek.store.backup.writing import write_backup

__all__ = ["restore_backup", "write_backup"]
