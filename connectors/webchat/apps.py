from connectors.base import ConnectorConfig


class WebchatConfig(ConnectorConfig):
    name = "connectors.webchat"
    default = True

    def ready(self) -> None:
        from connectors.webchat.channel import CHANNEL
        from conversations.channels import CHANNELS

        CHANNELS.register("webchat", CHANNEL)
