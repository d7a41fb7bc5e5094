"""Backups, and what is built on them: restoring, upgrading the format, and clearing."""
