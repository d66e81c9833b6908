"""Prices the model calls of a period, each at its own provider's price, and says what could not be priced."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _

from conversations.model_calls import ModelCall, read_model_calls
from scenarios.models import Provider
from workbench.dashboard.counts import Row
from workbench.dashboard.formats import format_amounts

_TOKENS_IN_A_PRICE = 1_000_000


@dataclass(frozen=True)
class Cost:
    amounts: dict[str, Decimal]  # By currency.
    left_out: list[str]  # In the active language.

    @property
    def text(self) -> str:
        """Empty if there is no true amount to give."""
        if not self.left_out:
            return format_amounts(self.amounts)
        spent = {currency: amount for currency, amount in self.amounts.items() if amount}
        return _("%(amount)s, in part") % {"amount": format_amounts(spent)} if spent else ""

    @property
    def note(self) -> str:
        if self.left_out:
            return _("Not counted: %(things)s") % {"things": "; ".join(self.left_out)}
        return _("of replies to customers, at today's prices") if self.amounts else _("no AI model was used")


def compute_cost(attempts: list[Row]) -> Cost:
    """`attempts` are rows of `sources.model_uses`."""
    calls: dict[int, list[ModelCall]] = defaultdict(list)
    for attempt in attempts:
        for call in _calls_of(attempt):
            calls[call.provider_id].append(call)
    left_out = [_("the outside agent, which has its own bill")] if calls.pop(0, None) else []
    providers = Provider.objects.in_bulk(calls)
    if calls.keys() - providers.keys():
        left_out.append(_("a provider that was deleted"))
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for pk, provider in providers.items():
        names = {"name": provider.name}
        if provider.input_price is None or provider.output_price is None:
            left_out.append(_("“%(name)s”, which has no prices") % names)
            continue
        _ids, read, cached, written = map(sum, zip(*calls[pk], strict=True))
        if cached and provider.cached_input_price is None:
            left_out.append(_("the cached tokens of “%(name)s”, which have no price") % names)
        if not all(call.input_tokens or call.output_tokens for call in calls[pk]):
            left_out.append(_("calls for which “%(name)s” reported no tokens") % names)
        priced = [
            (read - cached, provider.input_price),
            (cached, provider.cached_input_price or 0),
            (written, provider.output_price),
        ]
        for tokens, price in priced:
            amounts[provider.currency] += tokens * Decimal(str(price)) / _TOKENS_IN_A_PRICE
    return Cost(dict(amounts), left_out)


def _calls_of(attempt: Row) -> Iterator[ModelCall]:
    if attempt["is_outside"]:
        yield ModelCall(0, 0, 0, 0)
    if attempt["calls"]:
        yield from read_model_calls(attempt["calls"])
    elif not attempt["is_outside"]:  # 0.1.0 kept only the totals and the last provider, which may have been deleted.
        yield ModelCall(attempt["last_provider"] or -1, attempt["tokens_in"], attempt["cached"], attempt["tokens_out"])
