"""The “Test connection” pages for providers, agents and inboxes."""
