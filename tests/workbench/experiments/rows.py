"""Experiments and outcomes written straight to the database, for the tests of pages."""

from datetime import timedelta

from django.utils import timezone

from conversations.models import Assignment, Experiment


def ended_experiment(inbox, scenario, **fields):
    arms = {"scenario_a": scenario, "scenario_b": scenario}
    versions = {"version_a": scenario.live_version, "version_b": scenario.live_version}
    times = {"created_at": timezone.now(), "ended_at": timezone.now()}
    return Experiment.objects.create(inbox=inbox, status="ended", **arms, **versions, **times, **fields)


def add_outcomes(experiment, *, a, b):
    """For each arm, how many succeeded and how many there were. They came over four days."""
    Assignment.objects.bulk_create(
        Assignment(
            experiment=experiment,
            arm=arm,
            share_b=experiment.share_b,
            assigned_at=timezone.now() - timedelta(days=number % 4),
            is_checked=True,
            is_settled=True,
            succeeded=number < hits,
        )
        for arm, (hits, contacts) in {"a": a, "b": b}.items()
        for number in range(contacts)
    )
