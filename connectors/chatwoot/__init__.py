"""Chatwoot's Agent Bot API: the webhooks that it sends, and the calls that a bot may make."""
