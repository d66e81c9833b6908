from connectors.base import ConnectorConfig


class WebhookConfig(ConnectorConfig):
    name = "connectors.webhook"
    default = True

    def ready(self) -> None:
        from connectors.webhook.agent import KIND
        from connectors.webhook.channel import CHANNEL
        from conversations.agents import AGENT_KINDS
        from conversations.channels import CHANNELS

        CHANNELS.register("webhook", CHANNEL)
        AGENT_KINDS.register("webhook", KIND)
