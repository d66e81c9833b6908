"""What an experiment's page says, for someone who knows no statistics."""

from django.utils.translation import gettext as _

from conversations.experiments.results import Results
from conversations.experiments.statistics import Answer, Comparison
from conversations.models import Experiment

Status = Experiment.Status


def next_step(experiment: Experiment, results: Results) -> str:
    if experiment.ended_at:
        return ""
    if results.answer == Answer.B_IS_BETTER:
        return _("Publish B, so that every customer gets it.")
    if results.answer == Answer.A_IS_BETTER:
        return _("Go back to A, which ends the experiment.")
    if results.answer == Answer.NO_REAL_DIFFERENCE:
        return _("Keep whichever you prefer: go back to A, or publish B.")
    if results.hindrance:
        return ""
    if experiment.status == Status.RUNNING:
        return _("Leave it running. You may look as often as you like: that does not spoil the answer.")
    return _("Nothing is learnt while everyone gets the same version. Run the experiment to get an answer.")


def likely_range(goal: Comparison | None) -> str:
    if not goal or not goal.is_enough:
        return _("Too few customers are counted to compare A and B. A gap between them may be only luck.")
    low, high = abs(round(100 * goal.low)), abs(round(100 * goal.high))
    if goal.low > 0:
        text = _("Out of every 100 customers, B very likely gets between %(low)d and %(high)d more good outcomes.")
    elif goal.high < 0:
        text = _("Out of every 100 customers, A very likely gets between %(high)d and %(low)d more good outcomes.")
    else:
        text = _("Out of every 100 customers, B may get anywhere from %(low)d fewer to %(high)d more good outcomes.")
    return text % {"low": low, "high": high}


def cautions(experiment: Experiment, results: Results) -> list[str]:
    found = []
    if results.is_split_wrong:
        found.append(
            _(
                "The customers are not split between A and B as was asked, by more than luck explains. Do not trust "
                "this result, and tell whoever looks after Roteiro."
            )
        )
    if results.hindrance:
        found.append(results.hindrance)
    if (published := experiment.scenario_a.live_version) and not experiment.ended_at and not experiment.is_a_published:
        found.append(
            _(
                "Version %(number)s was published during the experiment. A and B stay as they were, and this inbox's "
                "customers get them until it ends."
            )
            % {"number": published.number}
        )
    return found
