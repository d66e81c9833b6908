"""A sample experiment. Its customers are invented rows with no conversation, so no other page counts them."""

import random
from datetime import datetime, timedelta

from config.demo.content import Hotel
from conversations.models import Arm, Assignment, Experiment, Inbox
from scenarios.editing import lock_scenario
from scenarios.models import Scenario
from scenarios.publishing import freeze_candidate
from workbench.experiments.control import create_experiment, pause, start

_LASTED = timedelta(days=21)
_CUSTOMERS = 630
_SUCCESS_RATES = {Arm.A: 0.52, Arm.B: 0.76}


def simulate_experiment(hotel: Hotel, *, now: datetime) -> None:
    """It is left paused, so visitors meet the hotel as its file describes it and are not mixed into the figures."""
    sample, inbox = hotel.experiment, Inbox.objects.get(slug=hotel.inbox_slug)
    scenario = lock_scenario(Scenario.objects.get(slug=sample["scenario"]).pk)
    experiment = Experiment(
        slug=sample["slug"],
        name=sample["name"],
        inbox=inbox,
        scenario_a=scenario,
        scenario_b=scenario,
        goal=Experiment.Goal.LABEL,
        goal_label=sample["label"],
        is_simulated=True,
    )
    began = now - _LASTED - experiment.outcome_window
    scenario.instructions += f"\n{sample['added_in_b']}\n"  # Never saved: the draft stays the same as what is live.
    version_b = freeze_candidate(scenario, now=now, by=None, note="")
    create_experiment(experiment, version_b=version_b, now=began)
    start(experiment, now=began)
    chance = random.Random(1)
    arrivals = (began + _LASTED * number / _CUSTOMERS for number in range(_CUSTOMERS))
    Assignment.objects.bulk_create(_invent_customer(experiment, at, chance) for at in arrivals)
    pause(experiment, now=now)


def _invent_customer(experiment: Experiment, at: datetime, chance: random.Random) -> Assignment:
    arm = chance.choice([Arm.A, Arm.B])
    return Assignment(
        experiment=experiment,
        arm=arm,
        share_b=experiment.share_b,
        assigned_at=at,
        is_checked=True,
        is_settled=True,
        succeeded=chance.random() < _SUCCESS_RATES[arm],
        handed_off=chance.random() < 0.4,
        held=chance.random() < 0.03,
        reply_seconds=chance.uniform(2, 5),
        tokens=chance.randint(900, 1500),
    )
