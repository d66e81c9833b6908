"""Turns what went wrong in a conversation into knowledge and examples."""
