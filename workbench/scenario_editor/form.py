from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.inbox_choice import InboxChoiceForm
from scenarios.editing import lock_scenario
from scenarios.models.scenario import tidy_switches
from scenarios.tools.catalogue import check_new_tools, tools_on_offer
from scenarios.tools.definitions import TOOLS, Tool, waits_by_default
from scenarios.variables import BUILT_IN, as_placeholder, missing_variables
from workbench.experiments.under_test import ANSWER, CANCEL, END, KEEP, open_experiments

_ROWS = {"description": 2, "instructions": 20, "keywords": 4, "exclusions": 2, "examples": 6, "follow_up_text": 2}
_USUAL_TOOLS = ["faq_lookup", "table_lookup", "handoff", "send_file", "send_location"]


def tool_choices(tools: Iterable[Tool]) -> list[tuple[str, str]]:
    """A developer finds each tool's own name in its tooltip."""
    label = '<span title="{}">{}</span><small>{}</small>'
    return [(tool.name, format_html(label, tool.name, tool.title, tool.summary)) for tool in tools]


class ToolBoxes(forms.CheckboxSelectMultiple):
    template_name = "roteiro/widgets/tool_boxes.html"
    switches: Mapping[str, bool] = {}  # A tool that is not here shows its default.

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        built_in = TOOLS.get(value)
        waits = self.switches.get(value, waits_by_default(value))
        return super().create_option(name, value, *args, **kwargs) | {
            "only_when_asked": waits,
            # One that a file or the API switched on is shown too, or saving would switch it off.
            "has_switch": waits or built_in is None or built_in.offers_only_when_asked,
            "warning": built_in.why_not_ready() if built_in and built_in.why_not_ready else "",
        }


class InstructionsWidget(forms.Textarea):
    template_name = "roteiro/widgets/instructions.html"
    variables: list[tuple[str, Any]] = []  # Each as it is written, and what it stands for.

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        extra = {"variables": self.variables, "limit": settings.MAX_INSTRUCTION_CHARACTERS}
        return super().get_context(name, value, attrs) | extra


class ChipsWidget(forms.Textarea):
    template_name = "roteiro/widgets/chips.html"


_WIDGETS = {"instructions": InstructionsWidget, "keywords": ChipsWidget, "exclusions": ChipsWidget}


class ScenarioForm(InboxChoiceForm):
    tools = forms.MultipleChoiceField(label=_("What the bot may do"), required=False, widget=ToolBoxes)
    # Drawn by `ToolBoxes`, each beside its tool.
    only_when_asked = forms.MultipleChoiceField(label=_("Only when the customer asks"), required=False)

    class Meta:
        help_texts = {"enabled": _("Switch it off to stop using this scenario. This takes effect as soon as you save.")}

    class Media:
        js = ["roteiro/chips.js", "roteiro/instructions.js"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.experiments_cut_off: list[Any] = []
        if "inboxes" in self.fields and not self.instance.live_version_id:
            self.fields["inboxes"].help_text = _("Customers there meet it only once it is published.")
        for name in _ROWS.keys() & self.fields.keys():
            attrs = self.fields[name].widget.attrs | {"rows": _ROWS[name], "dir": "auto"}
            self.fields[name].widget = _WIDGETS.get(name, forms.Textarea)(attrs)
        if "instructions" in self.fields:
            self.fields["instructions"].widget.variables = self._variables()
        if "follow_up_minutes" in self.fields:
            self.fields["follow_up_minutes"].required = False
        if "tools" in self.fields:
            self._offer_tools()
        if not self.instance.pk:
            self.initial["tools"] = _USUAL_TOOLS
        elif "inboxes" in self.fields and self.instance.default_in.exists():
            # An inbox always uses its default scenario, so a tick-box for it would decide nothing.
            field: Any = self.fields["inboxes"]
            field.label, field.queryset = _("Also used in"), field.queryset.exclude(default_scenario=self.instance)

    def clean_follow_up_minutes(self) -> int:
        return self.cleaned_data["follow_up_minutes"] or 0

    def clean(self) -> dict[str, Any]:
        super().clean()
        typed = self.cleaned_data
        saved = lock_scenario(self.instance.pk) if self.instance.pk else None
        if "tools" in typed and "only_when_asked" in typed:
            switches = {name: name in typed["only_when_asked"] for name in typed["tools"]}
            self.instance.only_when_asked = tidy_switches(switches, typed["tools"])
        if saved:
            self._mind_experiments(saved)
        # Django leaves a field with an error off the instance, whose own checks would then read the old text.
        self.instance.instructions = typed.get("instructions", "")
        inboxes, allowed_ids = self._inboxes_after_saving(saved), self.allowed_inbox_ids
        if problems := self.instance.variable_problems(self.instance.instructions, inboxes, allowed_ids=allowed_ids):
            self.add_error("instructions", problems)
        elif saved and saved.live_version and "inboxes" in typed:
            self._check_live_version(saved.live_version.instructions, typed["inboxes"])
        check_new_tools(typed.get("tools", ()), earlier=saved.tools if saved else (), inboxes=inboxes)
        return typed

    def _offer_tools(self) -> None:
        field: Any = self.fields["tools"]
        switches: Any = self.fields["only_when_asked"]
        field.choices = switches.choices = tool_choices(tools_on_offer(self.allowed_inbox_ids, self.instance.tools))
        waiting = [name for name, _label in field.choices if self.instance.waits_to_be_asked(name)]
        self.initial["only_when_asked"] = waiting
        # A tool that is not ticked shows its default.
        posted = {name: name in (self["only_when_asked"].data or ()) for name in self["tools"].data or ()}
        field.widget.switches = posted if self.is_bound else self.instance.only_when_asked

    def _mind_experiments(self, saved: Any) -> None:
        """Switching the scenario off, or taking it out of an inbox, leaves an experiment with no customers."""
        typed, answer = self.cleaned_data, self.data.get(ANSWER)
        is_switched_off = saved.enabled and not typed.get("enabled", True)
        left = set(saved.inboxes_using()) - set(self._inboxes_after_saving(saved))
        experiments = [
            one for one in open_experiments(saved) if is_switched_off or (one.scenario_a == saved and one.inbox in left)
        ]
        if experiments and answer == CANCEL:
            if is_switched_off:
                typed["enabled"] = True
            if "inboxes" in typed:
                kept = [*typed["inboxes"], *(one.inbox for one in experiments if one.inbox in left)]
                typed["inboxes"] = saved.inboxes.model.objects.filter(pk__in=[inbox.pk for inbox in kept])
            return
        self.experiments_cut_off = experiments
        if experiments and answer not in (END, KEEP):
            text = gettext("Nothing was saved yet. Choose what should become of the experiment, and save again.")
            self.add_error(None, text)

    def _inboxes_after_saving(self, saved: Any) -> list[Any]:
        current = saved.inboxes_using() if saved else []
        if "inboxes" not in self.cleaned_data:
            return current
        field: Any = self.fields["inboxes"]
        return [*(inbox for inbox in current if inbox not in field.queryset), *self.cleaned_data["inboxes"]]

    def _check_live_version(self, instructions: str, ticked: Any) -> None:
        """A newly ticked inbox gets the live version at once, whatever the draft says."""
        message = gettext("The live version uses %(variable)s, which the inbox “%(inbox)s” does not have.")
        for inbox in ticked:
            for name in missing_variables(instructions, inbox.variables):
                self.add_error("inboxes", message % {"variable": as_placeholder(name), "inbox": inbox})

    def _variables(self) -> list[tuple[str, Any]]:
        """Those that every inbox of the scenario has or, until it has any, every inbox on offer."""
        inboxes = self.instance.inboxes_using() or list(getattr(self.fields.get("inboxes"), "queryset", ()))
        names = inboxes[0].variables if inboxes else {}
        shared = [
            name for name in names if not any(missing_variables(as_placeholder(name), one.variables) for one in inboxes)
        ]
        return [
            *((as_placeholder(name), title) for name, title in BUILT_IN.items()),
            *((as_placeholder(name), name) for name in shared),
        ]
