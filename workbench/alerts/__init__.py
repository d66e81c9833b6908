"""Tells people outside the admin that something needs them."""
