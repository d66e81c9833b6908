"""Shows staff what their keywords and examples do: overlaps, and where a message would go."""
