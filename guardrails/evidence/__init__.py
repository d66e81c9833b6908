"""What can support a value, and the search for that support."""
