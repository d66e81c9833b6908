"""The four roles, and the pages on which people are given them."""
