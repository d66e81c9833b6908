"""Write it for me: a model drafts what staff ask for in their own words, and code verifies the draft."""
