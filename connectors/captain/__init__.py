"""A Hermes Agent that was set up for Captain: it gets Captain's dispatch, and answers through Captain's plugin."""
