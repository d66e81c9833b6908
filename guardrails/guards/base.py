"""`Guard` and `Wording`: what each guard's module defines."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from django_stubs_ext import StrOrPromise

from guardrails.context import GuardContext
from guardrails.verdict import Finding, Source


@dataclass(frozen=True, slots=True)
class Wording:
    """One code of finding in words. Both are templates over the finding's details."""

    for_staff: StrOrPromise
    for_agent: str = ""  # In English, which models follow best. Only a finding that holds a reply needs it.
    needs_lookup: bool = False  # Whether a tool could supply what the reply lacked.
    is_doubt: bool = False  # It rests on wording, so the meaning check may free the reply from it.


@dataclass(frozen=True, slots=True)
class Guard:
    name: str  # Public: policies, stored findings and the API use it.
    title: StrOrPromise
    summary: StrOrPromise  # What it stops, with an example, for someone who is choosing its mode.
    check: Callable[[GuardContext], Iterable[Finding | Source]]
    wordings: Mapping[str, Wording]  # By code. Codes are unique across guards.
