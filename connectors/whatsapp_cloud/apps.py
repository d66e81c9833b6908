from connectors.base import ConnectorConfig


class WhatsAppCloudConfig(ConnectorConfig):
    name = "connectors.whatsapp_cloud"
    default = True

    def ready(self) -> None:
        from connectors.whatsapp_cloud.channel import CHANNEL
        from conversations.channels import CHANNELS

        CHANNELS.register("whatsapp_cloud", CHANNEL)
