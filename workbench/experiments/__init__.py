"""The pages and routes of A/B tests."""
