"""Backups that any later release can restore, on either database."""
