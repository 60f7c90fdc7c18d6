"""Backups: one file with every table and the theme, which restores to SQLite or PostgreSQL alike."""

from inkseek.store.backup.dump import write_backup
from inkseek.store.backup.restore import restore_backup

__all__ = ["restore_backup", "write_backup"]
