from connectors.base import ConnectorConfig


class EvolutionConfig(ConnectorConfig):
    name = "connectors.evolution"
    default = True

    def ready(self) -> None:
        from connectors.evolution.channel import CHANNEL
        from connectors.evolution.monitor import register_monitor_job
        from connectors.evolution.settings import CHANNEL_NAME
        from conversations.channels import CHANNELS

        CHANNELS.register(CHANNEL_NAME, CHANNEL)
        register_monitor_job()
