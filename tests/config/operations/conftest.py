import io
import json
import logging

import pytest

from config.operations.logs import JSONFormatter


class Log(io.StringIO):
    @property
    def entries(self):
        return [json.loads(line) for line in self.getvalue().splitlines()]


@pytest.fixture
def log(caplog):
    """What standard error would get at the most talkative level."""
    handler = logging.StreamHandler(stream := Log())
    handler.setFormatter(JSONFormatter())
    for name in ("conversations", "plumbing"):
        caplog.set_level(logging.DEBUG, name)
    logging.root.addHandler(handler)
    yield stream
    logging.root.removeHandler(handler)
