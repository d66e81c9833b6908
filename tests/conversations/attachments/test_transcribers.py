"""A provider with a transcription model and no other."""

import pytest
from django.core.exceptions import ValidationError

from plumbing.http import OutboundError
from scenarios.llm.client import complete
from scenarios.models import Provider


def test_a_provider_needs_one_of_its_two_models(db):
    provider = Provider(name="Ears", base_url="https://ears.example/v1")
    with pytest.raises(ValidationError, match=r"'model'.*required"):
        provider.full_clean()
    provider.transcription_model = "whisper"
    provider.full_clean()


def test_it_is_never_asked_to_write(ears):
    with pytest.raises(OutboundError, match="no model that writes"):
        complete(Provider(base_url=ears.url, transcription_model="whisper"), [], seconds=5)
    assert ears.requests == []
