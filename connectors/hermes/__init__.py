"""Hermes Agent, reached through its runs API, or by signed webhook with our plugin."""
