"""The playground, where staff chat with a scenario's draft."""
