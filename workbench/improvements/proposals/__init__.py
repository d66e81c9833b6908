"""Proposed fixes. A model chooses and words them from what staff wrote, and code verifies each part."""
