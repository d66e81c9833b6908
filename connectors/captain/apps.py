from connectors.base import ConnectorConfig


class CaptainConfig(ConnectorConfig):
    name = "connectors.captain"
    default = True
    agent_paths = ("/webhooks/captain/",)

    def ready(self) -> None:
        from connectors.captain.agent import KIND
        from conversations.agents import AGENT_KINDS

        AGENT_KINDS.register("captain", KIND)
