"""Chooses the scenario for a message: `router` over plain data, and `live` over what is published."""
