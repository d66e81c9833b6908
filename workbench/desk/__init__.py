"""The triage desk: the queue, the chat page, "Why?" and the actions of staff."""
