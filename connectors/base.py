from django.apps import AppConfig


class ConnectorConfig(AppConfig):
    """The base of each connector's app. Its `ready()` registers a channel or an agent kind, and its URLs are served."""
