import pytest

from benchmarks.stage.fake_whatsapp_cloud import FakeWhatsAppCloud
from tests.support.whatsapp_cloud import Cloud


@pytest.fixture
def meta():
    with FakeWhatsAppCloud().running() as meta:
        yield meta


@pytest.fixture
def cloud(hotel, meta):
    return Cloud(hotel, meta)
