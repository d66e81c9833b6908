"""Signed webhooks (Standard Webhooks): the channel and the agent kind that any program can implement."""
