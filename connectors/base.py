from django.apps import AppConfig


class ConnectorConfig(AppConfig):
    """The base of each connector's app. Its `ready()` registers a channel or an agent kind, and its URLs are served."""

    # The starts of its URLs that agents call during a turn. `roteiro rehearse` serves these when no server runs.
    agent_paths: tuple[str, ...] = ()
