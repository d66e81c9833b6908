"""Custom tools that call the business's own API."""
