import pytest
from django.core.cache import cache

from benchmarks.stage.fake_whatsapp_cloud import FakeWhatsAppCloud
from tests.support.whatsapp_cloud import Cloud


@pytest.fixture
def hotel(hotel):
    """It is noon there, on Tuesday 2030-03-12."""
    hotel.configure(time_zone="America/Sao_Paulo")
    return hotel


@pytest.fixture
def chat(hotel):
    chat = hotel.chat()
    chat.say("Tem garagem?")
    chat.reply("Olá! Como posso ajudar?")
    return chat


@pytest.fixture
def cloud(hotel):
    cache.clear()
    with FakeWhatsAppCloud().running() as meta:
        meta.add_template("consulta", "Olá, {{1}}! Sua consulta é às {{2}}.")
        meta.add_template("lembrete", "Lembrete do hotel: {{1}} Obrigado.")
        yield Cloud(hotel, meta)
