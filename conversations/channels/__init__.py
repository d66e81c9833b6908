"""The registry of channels. A channel translates between a messaging service and the dataclasses in `base`."""

from django.core.exceptions import ImproperlyConfigured

from conversations.channels.base import Channel
from conversations.channels.settings import Setting
from plumbing.registry import Registry


class ChannelRegistry(Registry[Channel]):
    def register(self, name: str, item: Channel) -> None:
        for setting in item.settings:
            if setting.field and not setting.name.startswith(f"{name}_"):
                raise ImproperlyConfigured(f"The name of the setting {setting.name!r} must start with '{name}_'.")
        super().register(name, item)

    def all_settings(self) -> list[Setting]:
        """Each setting once, though channels may share a column, and each channel's in its own order."""
        merged: list[Setting] = []
        for channel in self.values():
            position = len(merged)
            for setting in reversed(channel.settings):
                if setting.name in (names := [placed.name for placed in merged]):
                    position = names.index(setting.name)
                else:
                    merged.insert(position, setting)
        return merged

    def settings_without_column(self) -> list[Setting]:
        return [setting for channel in self.values() for setting in channel.settings if setting.field]


CHANNELS = ChannelRegistry()
