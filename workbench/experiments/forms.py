from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from conversations.labels import name_for_title
from conversations.models import Experiment, Inbox

_LONGEST_REASON = 150  # It shares a version's note with the experiment's name.
_NOT_A_SHARE = _("The share for B must be a whole number from 1 to 99.")


class SharesForm(forms.Form):
    percent_b = forms.IntegerField(
        label=_("Percentage of customers who get B"),
        help_text=_("50 gives the quickest answer. A smaller share puts fewer customers at risk."),
        initial=50,
        min_value=1,
        max_value=99,
        error_messages=dict.fromkeys(["required", "invalid", "min_value", "max_value"], _NOT_A_SHARE),
    )

    def weights(self) -> tuple[int, int]:
        return 100 - self.cleaned_data["percent_b"], self.cleaned_data["percent_b"]


class StartForm(SharesForm, forms.ModelForm):
    reason = forms.CharField(
        label=_("Why start anyway?"),
        help_text=_("Needed until every rehearsal has passed. It is kept in the history."),
        required=False,
        max_length=_LONGEST_REASON,
    )

    class Meta:
        model = Experiment
        fields = [
            "inbox",
            "goal",
            "goal_label",
            "name",
            "outcome_hours",
            "smallest_difference",
            "counts_agent_labels",
            "has_safety_stop",
        ]
        widgets = {"goal": forms.RadioSelect, "goal_label": forms.TextInput({"list": "known-labels"})}
        labels = {"goal": _("What counts as a good outcome?"), "goal_label": _("Which label?")}

    def __init__(self, *args: Any, inboxes: list[Inbox], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        inbox: Any = self.fields["inbox"]
        inbox.queryset, inbox.empty_label = Inbox.objects.filter(pk__in=[one.pk for one in inboxes]), None
        if len(inboxes) == 1:
            self.initial["inbox"], inbox.widget = inboxes[0].pk, forms.HiddenInput()
        goal: Any = self.fields["goal"]
        goal.choices = [
            (Experiment.Goal.NO_PERSON, _("The bot handles the customer without a person")),
            (Experiment.Goal.LABEL, _("The customer's conversation receives a label")),
        ]

    def clean_goal_label(self) -> str:
        """The field is hidden for any other goal, but still posted."""
        is_needed = self.cleaned_data.get("goal") == Experiment.Goal.LABEL
        return name_for_title(self.cleaned_data["goal_label"]) if is_needed else ""

    def advanced(self) -> list[forms.BoundField]:
        return [self[name] for name in self.Meta.fields[self.Meta.fields.index("name") :]]

    def has_advanced_errors(self) -> bool:
        return any(field.errors for field in self.advanced())
