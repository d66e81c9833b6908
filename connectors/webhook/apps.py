from connectors.base import ConnectorConfig


class WebhookConfig(ConnectorConfig):
    name = "connectors.webhook"
    default = True

    def ready(self) -> None:
        from connectors.webhook.channel import CHANNEL
        from conversations.channels import CHANNELS

        CHANNELS.register("webhook", CHANNEL)
