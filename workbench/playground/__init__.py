"""Chatting with a draft."""
