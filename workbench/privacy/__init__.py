"""Retention, and the export and erasure of one contact."""
