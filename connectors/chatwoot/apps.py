from connectors.base import ConnectorConfig


class ChatwootConfig(ConnectorConfig):
    name = "connectors.chatwoot"
    default = True

    def ready(self) -> None:
        from connectors.chatwoot.channel import CHANNEL
        from conversations.channels import CHANNELS

        CHANNELS.register("chatwoot", CHANNEL)
