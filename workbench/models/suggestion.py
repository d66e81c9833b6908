"""A request for suggested triggers, and its answer."""
