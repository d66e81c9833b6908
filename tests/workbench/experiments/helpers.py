from django.utils import timezone

from conversations.models import Experiment
from scenarios.models import Scenario
from workbench.experiments import control


def make_experiment(hotel, *, against=None, running=True, **fields):
    """On the hotel's booking scenario, against its own edited draft or another scenario."""
    if against is None:
        Scenario.objects.filter(slug="booking").update(instructions="Seja animado.")
    booking = Scenario.objects.get(slug="booking")
    fields = {"slug": "tone", "name": "Tom", "inbox": hotel.inbox, **fields}
    experiment = Experiment(scenario_a=booking, scenario_b=against or booking, **fields)
    control.create_experiment(experiment, now=timezone.now())
    if running:
        control.start(experiment, now=timezone.now())
    return experiment


def arm_heard(chat, text="quero reservar"):
    """Plays one turn, and says which arm's instructions the agent got."""
    chat.say(text)
    arm = "b" if "Seja animado." in chat.turn["instructions"] else "a"
    chat.reply(type="silent")
    return arm
