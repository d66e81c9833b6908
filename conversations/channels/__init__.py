"""Channels translate between a messaging service and the dataclasses in `base`. They know nothing of the engine."""

from conversations.channels.base import Channel
from plumbing.registry import Registry

CHANNELS: Registry[Channel] = Registry()
