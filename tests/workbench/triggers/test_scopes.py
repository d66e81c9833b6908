"""Editing scenarios is not enough to read what customers wrote."""

import pytest
from django.test import Client

from conversations.api_keys import create_api_key
from tests.workbench.triggers.conftest import history, ideas


@pytest.mark.parametrize(("further_scopes", "samples"), [([], []), (["conversations:read"], ["Tem manobrista?"])])
def test_samples_need_the_scope_that_reads_conversations(hotel, model, parking, further_scopes, samples):
    history(hotel.inbox, "Tem manobrista?")
    model.script = [ideas(["manobrista"])]
    key = create_api_key(name="editor", scopes=["scenarios:write", *further_scopes], inboxes=[])
    response = Client(headers={"Authorization": f"Bearer {key}"}).post(
        "/api/v1/scenarios/parking/suggest-triggers", {}, "application/json"
    )
    (keyword,) = response.json()["keywords"]
    assert (keyword["catches"], keyword["samples"]) == (1, samples)
