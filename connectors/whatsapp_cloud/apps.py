from connectors.base import ConnectorConfig


class WhatsAppCloudConfig(ConnectorConfig):
    name = "connectors.whatsapp_cloud"
    default = True

    def ready(self) -> None:
        from connectors.whatsapp_cloud.batches import BATCH_JOB, BATCH_JOB_KIND
        from connectors.whatsapp_cloud.channel import CHANNEL
        from conversations.channels import CHANNELS
        from plumbing.jobs.queue import JOB_KINDS

        CHANNELS.register("whatsapp_cloud", CHANNEL)
        JOB_KINDS.register(BATCH_JOB, BATCH_JOB_KIND)
