"""Evidence: what can support a value that a reply claims, and the search for each claim's source."""
