"""Staff's own edit of a proposal."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminTextareaWidget

from scenarios.models import Article, Scenario
from workbench.improvements.changes import Change
from workbench.models.proposal import Proposal
from workbench.personal_details import PersonalDetails
from workbench.teaching.forms import PersonalDetailsForm

_ROWS = {"question": 2, "answer": 5, "phrasings": 6, "instructions": 12, "keywords": 4, "examples": 6}


class ProposalForm(PersonalDetailsForm):
    """Only the proposed fields, and only what is new in them is checked for personal details."""

    def __init__(self, typed: Any, *, proposal: Proposal) -> None:
        personal = PersonalDetails(proposal.inbox, list(proposal.turns.values_list("conversation", flat=True)))
        super().__init__(typed, personal=personal, initial={})
        self._proposal, self.change = proposal, proposal.change
        model, values = (Article, proposal.article) if self.change.article else (Scenario, proposal.fields)
        self._names = [name for name in _ROWS if name in values]
        for name in self._names:
            column: Any = model._meta.get_field(name)
            widget = UnfoldAdminTextareaWidget({"rows": _ROWS[name], "dir": "auto"})
            self.fields[name] = column.formfield(widget=widget, label=capfirst(column.verbose_name))
            self.fields[name].validators += column.validators
            self.initial[name] = values[name]

    @property
    def edited_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._names]

    def clean(self) -> None:
        if self.errors:
            return
        typed = {name: self.cleaned_data[name] for name in self._names}
        typed = {name: one.replace("\r\n", "\n") if isinstance(one, str) else one for name, one in typed.items()}
        self.change = self._edit_article(typed) if self.change.article else self._edit_scenario(typed)
        if not self.change:
            raise ValidationError(_("This would change nothing. Discard the proposal instead."))
        before = "\n".join(
            _lines(asdict(self.change.article_before) if self.change.article_before else self.change.fields_before)
        )
        self.check_personal(*(line for line in _lines(typed) if line not in before))

    def _edit_article(self, typed: dict[str, Any]) -> Change:
        assert self.change.article is not None
        tidied: dict[str, Any] = {
            "question": " ".join(typed["question"].split()),
            "phrasings": tuple(typed["phrasings"]),
        }
        return replace(self.change, article=replace(self.change.article, **typed | tidied))

    def _edit_scenario(self, typed: dict[str, Any]) -> Change:
        draft = Scenario.objects.get(pk=self._proposal.scenario_id or 0)
        for name, value in typed.items():
            setattr(draft, name, value)
        if "instructions" in typed:
            draft.clean()
            draft.check_variables(allowed_ids=[self._proposal.inbox_id])
        return replace(self.change, fields={name: getattr(draft, name) for name in typed})


def _lines(values: Any) -> list[str]:
    texts = ("\n".join(value) if isinstance(value, list | tuple) else str(value) for value in values.values())
    return [line for text in texts for line in text.splitlines()]
