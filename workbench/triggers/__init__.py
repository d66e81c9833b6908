"""Helps staff with keywords and examples: warnings, where a message would go, and suggestions with previews."""
