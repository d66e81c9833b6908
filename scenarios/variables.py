"""`{{ name }}` in instructions. It is no template language: a name is replaced once, and other braces are just text."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.text import fold

CUSTOMER_NAME, TODAY = "customer_name", "today"
BUILT_IN = {CUSTOMER_NAME: _("Customer's name"), TODAY: _("Today's date")}

# Wider than a name, so that "{{ customer name }}" is caught as a mistake. JSON's braces are followed by a quote.
_PLACEHOLDER = re.compile(r"\{\{\s{0,20}([^\W\d][^{}]{0,100})\}\}")
_HALF_CLOSED = re.compile(r"\{\{ {0,3}[^\W\d]\w{0,39} {0,3}\}(?!\})")
_SINGLE_BRACED = re.compile(r"(?<!\{)\{ ?customer_name ?\}(?!\})")  # No JSON or prose has this by chance.
_NAME = re.compile(r"[^\W\d]\w{0,39}")
_MOST_VARIABLES = 100
_LONGEST_VALUE = 2000
_MOST_PROBLEMS = 5


def as_placeholder(name: str) -> str:
    return "{{ " + name + " }}"


def variables_in(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in _PLACEHOLDER.findall(text)))


def uses_variable(text: str, name: str) -> bool:
    return name in map(fold, variables_in(text))


def fill_variables(text: str, values: Mapping[str, str]) -> str:
    """Capitals and accents in a name do not matter. One with no value leaves nothing, so no model ever sees it."""
    folded = {fold(name): value for name, value in values.items()}
    return _PLACEHOLDER.sub(lambda found: folded.get(fold(found[1].strip()), ""), text)


def missing_variables(text: str, defined: Iterable[str]) -> list[str]:
    known = {*BUILT_IN, *map(fold, defined)}
    return [name for name in variables_in(text) if fold(name) not in known][:_MOST_PROBLEMS]


def variable_mistakes(text: str, defined: Collection[str]) -> list[str]:
    """For staff: a sentence on each variable that is misspelt or badly closed."""
    known = list(dict.fromkeys([*BUILT_IN, *defined]))
    mistakes = [
        gettext("%(text)s needs two closing braces.") % {"text": half}
        for half in _HALF_CLOSED.findall(text)[:_MOST_PROBLEMS]
    ]
    mistakes += [
        gettext("%(text)s needs two braces on each side.") % {"text": single}
        for single in dict.fromkeys(_SINGLE_BRACED.findall(text))
    ]
    for name in missing_variables(text, defined):
        if near := difflib.get_close_matches(fold(name), known, n=1) or _built_in_described_by(name):
            message = gettext("There is no variable %(variable)s. Did you mean %(known)s?")
        else:
            message = gettext("There is no variable %(variable)s. The variables are: %(known)s.")
        mistakes.append(
            message % {"variable": as_placeholder(name), "known": ", ".join(map(as_placeholder, near or known))}
        )
    return mistakes


def _built_in_described_by(name: str) -> list[str]:
    """Staff guess a name in their own language, such as "hoje", which is in the variable's translated title."""
    words = {word for word in fold(name).replace("_", " ").split() if len(word) > 2}
    return [known for known, title in BUILT_IN.items() if words and words <= set(fold(str(title)).split())]


def unfilled_variable_problems(
    instructions: str, inboxes: Collection[Any], *, every_inbox: Collection[Any], allowed_ids: Collection[int] | None
) -> list[str]:
    """What would stay unfilled in `inboxes`. A scenario that is in none yet may use the variables of any."""

    def is_allowed(inbox: Any) -> bool:
        return allowed_ids is None or inbox.pk in allowed_ids

    defined = [name for inbox in inboxes or every_inbox if is_allowed(inbox) for name in inbox.variables]
    own = gettext("The inbox “%(inbox)s” has no variable %(variable)s. Add it to that inbox's variables first.")
    other = gettext("An inbox that is not yours uses this scenario too, and has no variable %(variable)s.")
    anywhere = [*defined, *(name for inbox in every_inbox for name in inbox.variables)]
    if (
        missing_variables(instructions, anywhere)
        or _HALF_CLOSED.search(instructions)
        or _SINGLE_BRACED.search(instructions)
    ):
        return variable_mistakes(instructions, defined)
    problems = (
        (own if is_allowed(inbox) else other) % {"inbox": inbox, "variable": as_placeholder(name)}
        for inbox in inboxes
        for name in missing_variables(instructions, inbox.variables)
    )
    return list(dict.fromkeys(problems))


def validate_variables(variables: dict[str, str]) -> None:
    if len(variables) > _MOST_VARIABLES:
        raise ValidationError(gettext("There may be at most %(limit)d variables.") % {"limit": _MOST_VARIABLES})
    seen: set[str] = set()
    for name, value in variables.items():
        if problem := _problem_with(name, value, seen):
            raise ValidationError(problem, params={"name": name, "limit": _LONGEST_VALUE})
        seen.add(fold(name))


def _problem_with(name: str, value: str, seen: set[str]) -> str:
    if not _NAME.fullmatch(name):
        return gettext("“%(name)s” cannot be a name. Start with a letter, and use up to 40 letters, digits and _.")
    if fold(name) in BUILT_IN:
        return gettext("Roteiro fills in “%(name)s” by itself. Choose another name.")
    if fold(name) in seen:
        return gettext("“%(name)s” is there twice.")
    if len(value) > _LONGEST_VALUE or len(value.splitlines()) > 1:
        return gettext("The value of “%(name)s” must be one line of at most %(limit)d characters.")
    if variables_in(value):
        return gettext("The value of “%(name)s” cannot hold another variable.")
    return ""
