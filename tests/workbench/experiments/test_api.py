import pytest
from django.test import Client

from scenarios.models import Scenario
from tests.workbench.experiments.helpers import arm_heard, make_experiment
from workbench.models.rehearsal import RehearsalRun

DRAFT = {"slug": "tone", "inbox": "hotel", "arms": [{"scenario": "booking", "weight": 0}, {"scenario": "booking"}]}


def send(hotel, method, path, body=None):
    headers = {"Authorization": f"Bearer {hotel.key}"}
    return getattr(Client(), method)(f"/api/v1/{path}", body, content_type="application/json", headers=headers)


def test_a_program_takes_a_draft_from_an_experiment_to_promotion(hotel):
    send(hotel, "patch", "scenarios/booking", {"instructions": "Seja animado."})
    created = hotel.api("experiments", DRAFT | {"running": True, "outcome_hours": 1})
    assert created.status_code == 201, created.json()
    assert [(arm["version"], arm["weight"]) for arm in created.json()["arms"]] == [(1, 0), (2, 50)]
    assert hotel.api("experiments", DRAFT | {"slug": "again"}).status_code == 409

    ana, bia = hotel.chat(), hotel.chat()
    assert arm_heard(ana) == "b"
    assert ana.turn["experiment"] == ana.record["turns"][0]["experiment"] == {"slug": "tone", "arm": "b"}
    assert hotel.api("experiments/tone/shares", {"weights": [1, 0]}).json()["arms"][1]["weight"] == 0
    assert arm_heard(bia) == "a"
    results = hotel.api("experiments/tone").json()["results"]
    assert (results["answer"], results["assigned"], results["waiting"]) == ("too_early", {"a": 1, "b": 1}, 2)
    exported = hotel.api(f"inboxes/hotel/contacts/{ana.id}/export").json()
    assert [(one["name"], one["arm"]) for one in exported["experiments"]] == [("tone", "b")]

    for action, status in {
        "pause": "paused",
        "switch-to-b": "all_b",
        "start": "running",
        "promote": "promoted",
    }.items():
        answer = hotel.api(f"experiments/tone/{action}", {}).json()
        assert (answer["status"], answer["changes"][-1]["via"]) == (status, "api")
    assert arm_heard(bia) == "b"
    assert bia.turn["experiment"] is bia.record["turns"][-1]["experiment"] is None
    late = hotel.api("experiments/tone/back-to-a", {})
    assert (late.status_code, late.json()["error"]["code"]) == (409, "ended")
    assert [one["running"] for one in hotel.api("experiments").json()["results"]] == [False]
    assert Client().get("/api/v1/experiments").status_code == 401


@pytest.mark.parametrize(
    ("fault", "field"),
    [
        ({"arms": [{"scenario": "booking"}]}, "arms"),
        ({"arms": [{"scenario": "booking"}, None]}, "arms[1]"),
        ({"arms": [{"scenario": "booking"}, {"scenario": "nope"}]}, "arms[1].scenario"),
        ({"arms": [{"scenario": "booking"}, {"scenario": "booking", "version": 9}]}, "arms[1].version"),
        ({"arms": [{"scenario": "booking", "weight": 0}, {"scenario": "general", "weight": 0}]}, "arms"),
        ({"goal": "label"}, "goal_label"),
        ({"goal_label": "booked"}, "goal_label"),
        ({"gaol": "label"}, "gaol"),
        ({"outcome_hours": 0}, "outcome_hours"),
        ({}, None),  # The draft is what is live.
    ],
)
def test_a_bad_experiment_names_its_field(hotel, fault, field):
    response = hotel.api("experiments", DRAFT | fault)
    assert (response.status_code, response.json()["error"].get("field")) == (400, field)


def test_a_scenario_under_test_is_not_published_disabled_or_deleted(hotel):
    make_experiment(hotel)
    for response in (
        hotel.api("scenarios/booking/publish", {"reason": "Urgent"}),
        send(hotel, "patch", "scenarios/booking", {"enabled": False, "name": "Other"}),
        send(hotel, "delete", "scenarios/booking"),
    ):
        assert (response.status_code, response.json()["error"]["code"]) == (409, "under_test")
        assert "(tone)" in response.json()["error"]["message"]
    assert not RehearsalRun.objects.exists()
    assert Scenario.objects.filter(name="booking", enabled=True, live_version__number=1).exists()
