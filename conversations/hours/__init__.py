"""Business hours: when an inbox's staff are there to answer."""
