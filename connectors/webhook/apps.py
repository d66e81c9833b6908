from connectors.base import ConnectorConfig


class WebhookConfig(ConnectorConfig):
    name = "connectors.webhook"
    default = True
