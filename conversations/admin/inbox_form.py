from typing import Any

from django import forms
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.chatwoot.channel import PAGE_ADDRESS
from conversations.budget import spent_today
from conversations.channels import CHANNELS
from plumbing.admin.secrets import SecretsForm
from plumbing.admin.widgets import TickBoxes, show_only_for

_OPTIONAL_FIELDS = {
    "webhook": ("format", "split_at_characters", "own_sender_ids", "group_replies", "bot_names"),
    "webchat": ("welcome_text", "allowed_origins"),
    "chatwoot": (
        "secret",
        "chatwoot_access_token",
        "chatwoot_secret_in_url",
        "format",
        "split_at_characters",
        "own_sender_ids",
        "group_replies",
        "bot_names",
    ),
}


class Agreement(TickBoxes):
    """One box, whose value says what was agreed to."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.get(name)


class InboxForm(SecretsForm):
    # Each holds the value that was confirmed, so that a tick cannot carry over to another.
    confirm_retention = forms.CharField(label=_("Confirm the deletion"), required=False, widget=forms.HiddenInput)
    confirm_slug = forms.CharField(label=_("Confirm the new address"), required=False, widget=forms.HiddenInput)

    class Meta:
        help_texts = {
            "secret": _(
                "For a signed webhook, leave it empty to have one made and shown once. "
                "For Chatwoot, it is the bot's webhook secret, which you get after you save."
            ),
            "chatwoot_access_token": _("You get it after you save, when you make the bot in Chatwoot."),
            "format": _("Chatwoot and Evolution format text by themselves. This is for other API inboxes."),
            "mode": _("Start with drafts to read what the bot would say before any customer does."),
            "language": _("The language that your customers write in."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields = {name: (*kind.required_fields, *_OPTIONAL_FIELDS.get(name, ())) for name, kind in CHANNELS.items()}
        if "channel" in self.fields:
            show_only_for(self, "channel", fields)
        if self.instance.pk and "slug" in self.fields:
            self.fields["slug"].help_text = gettext("It is part of the inbox's addresses, which change with it.")
        if hours := self.fields.get("business_hours"):  # The server's zone is often not the business's.
            zone = self.instance.zone
            clock = {"zone": zone.key, "time": f"{timezone.localtime(timezone=zone):%H:%M}"}
            reading = gettext("They are read in the time zone %(zone)s, where it is now %(time)s.") % clock
            hours.help_text = f"{hours.help_text} {reading}"
        if (budget := self.fields.get("daily_token_budget")) and self.instance.pk and self.instance.token_budget:
            amounts = {"spent": spent_today(self.instance, now=timezone.now()), "limit": self.instance.token_budget}
            shown = {name: number_format(amount, force_grouping=True) for name, amount in amounts.items()}
            used = gettext("Used today: %(spent)s of %(limit)s.") % shown
            budget.help_text = f"{used} {budget.help_text}"

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        self.instance.chosen_scenarios = cleaned.get("scenarios")
        if channel := cleaned.get("channel"):
            self._settle_secret(channel)
        if page := PAGE_ADDRESS.fullmatch(cleaned.get("chatwoot_url", "")):
            cleaned["chatwoot_url"], cleaned["chatwoot_account_id"] = page[1], int(page[2])
        self._have_deletion_confirmed(cleaned.get("retention_days"))
        if self.instance.pk and "slug" in cleaned:
            cleaned["slug"] = cleaned["slug"] or self.instance.slug
            self._have_new_address_confirmed(cleaned["slug"])
        return cleaned

    def _settle_secret(self, channel: str) -> None:
        """Chatwoot's own secret, one in an address and a Standard Webhooks one cannot stand in for each other."""
        is_in_url = channel == "chatwoot" and self.cleaned_data.get("chatwoot_secret_in_url", False)
        was_chatwoot = self.instance.channel == "chatwoot"
        before = (was_chatwoot, was_chatwoot and self.instance.chatwoot_secret_in_url)
        if before != (channel == "chatwoot", is_in_url) and not self["secret"].data:
            self.cleaned_data["secret"] = ""
        if is_in_url:
            self.generate_if_blank("secret", lambda: get_random_string(40))
        elif "secret" in CHANNELS[channel].required_fields:
            self.generate_if_blank("secret")

    def _have_deletion_confirmed(self, days: int | None) -> None:
        """Compares with what is stored now, so a page that was opened before the period was raised asks too."""
        stored = self.instance.retention_days
        if not self.instance.pk or not days or (stored is not None and days >= stored):
            return
        agreement = gettext("Yes, delete for good all messages older than %(days)s days") % {"days": days}
        warning = gettext("Older messages will be deleted, and cannot be brought back. Tick the box to confirm.")
        self._require_agreement("confirm_retention", str(days), agreement, warning)

    def _have_new_address_confirmed(self, slug: str) -> None:
        if slug == self.instance.slug:
            return
        names = {"old": self.instance.slug, "new": slug}
        agreement = gettext("Yes, stop the addresses with “%(old)s” and use “%(new)s”") % names
        if self.instance.channel == "webchat":
            warning = gettext(
                "The chat on your site and every link to it will stop working until you replace them, and visitors "
                "will start new conversations. Tick the box to confirm."
            )
        else:
            warning = gettext(
                "No message will arrive until you give the new address to the channel, and to any program that uses "
                "this inbox. Tick the box to confirm."
            )
        self._require_agreement("confirm_slug", slug, agreement, warning)

    def _require_agreement(self, name: str, value: str, agreement: str, warning: str) -> None:
        self.fields[name].widget = Agreement(choices=[(value, agreement)])
        if self.cleaned_data.get(name) != value:
            self.add_error(name, warning)
