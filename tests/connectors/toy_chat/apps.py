from connectors.base import ConnectorConfig


class ToyChatConfig(ConnectorConfig):
    name = "tests.connectors.toy_chat"
    default = True

    def ready(self):
        from conversations.channels import CHANNELS
        from tests.connectors.toy_chat.channel import CHANNEL

        CHANNELS.register("toy_chat", CHANNEL)
