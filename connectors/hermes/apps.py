from connectors.base import ConnectorConfig


class HermesConfig(ConnectorConfig):
    name = "connectors.hermes"
    default = True

    def ready(self) -> None:
        from connectors.hermes.agent import KIND
        from conversations.agents import AGENT_KINDS

        AGENT_KINDS.register("hermes", KIND)
