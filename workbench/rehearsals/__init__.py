"""Saved conversations that a draft must pass before it is published."""
