from typing import Any

from django import forms
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.admin.reminder_template import chooser_attributes
from conversations.budget import spent_today
from conversations.channels import CHANNELS
from conversations.channels.settings import Setting
from plumbing.admin.secrets import SecretsForm
from plumbing.admin.widgets import TickBoxes, show_only_for
from plumbing.fields import EncryptedField


class ConfirmationBox(TickBoxes):
    """A tick box whose value says what was agreed to."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.get(name)


class InboxForm(SecretsForm):
    """`InboxAdmin.get_form` adds a field for each setting that has no column."""

    # Each holds the value that was confirmed, so that a tick cannot carry over to another.
    confirm_retention = forms.CharField(label=_("Confirm the deletion"), required=False, widget=forms.HiddenInput)
    confirm_slug = forms.CharField(label=_("Confirm the new address"), required=False, widget=forms.HiddenInput)

    class Meta:
        help_texts = {
            "mode": _("Start with drafts to read what the bot would say before any customer does."),
            "language": _("The language that your customers write in."),
            "triage_label": _("Marks the conversations that wait for a person. Leave it empty for the standard one."),
            "reminder_template": _(
                "An approved template with one blank, which takes the reminder's text once the 24-hour window has "
                "closed. With none, those reminders go to staff."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._settings = [setting for setting in CHANNELS.settings_without_column() if setting.name in self.fields]
        for setting in self._settings:
            if setting.name not in self._secrets:
                self.initial[setting.name] = setting.read_for_form(self.instance)
        if "channel" in self.fields:
            names = {name: [setting.name for setting in channel.settings] for name, channel in CHANNELS.items()}
            show_only_for(self, "channel", names)
        if self.instance.pk and "slug" in self.fields:
            self.fields["slug"].help_text = gettext("It is part of the inbox's addresses, which change with it.")
        if self.instance.pk and "reminder_template" in self.fields:
            self.fields["reminder_template"].widget.attrs |= chooser_attributes(self.instance)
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

    def read_secrets(self) -> dict[str, str]:
        secrets = (one for one in CHANNELS.settings_without_column() if isinstance(one.field, EncryptedField))
        return super().read_secrets() | {setting.name: setting.read(self.instance) for setting in secrets}

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        self.instance.chosen_scenarios = cleaned.get("scenarios")
        if channel := cleaned.get("channel"):
            self._clean_channel(channel)
        for setting in self._settings:
            if setting.name in cleaned and setting.name.startswith(f"{channel or self.instance.channel}_"):
                setting.write(self.instance, cleaned[setting.name])
        self._confirm_deletion(cleaned.get("retention_days"))
        if self.instance.pk and "slug" in cleaned:
            cleaned["slug"] = cleaned["slug"] or self.instance.slug
            self._confirm_new_address(cleaned["slug"])
        return cleaned

    def _clean_channel(self, name: str) -> None:
        self._swap_secret(_secret_slot(self.instance.channel), _secret_slot(name))
        CHANNELS[name].clean_form(self)
        for setting in CHANNELS[name].settings:
            if setting.generate:
                self.generate_if_blank(setting.name, setting.generate)

    def _swap_secret(self, old: Setting, new: Setting) -> None:
        """One kind of `secret` cannot stand in for another, so the old one is put aside in case its channel returns."""
        if old.name != new.name:
            old.write(self.instance, self.instance.secret)
            if not self["secret"].data:
                self.cleaned_data["secret"] = new.read(self.instance)
            new.write(self.instance, "")

    def _confirm_deletion(self, days: int | None) -> None:
        """Compares with what is stored now, so a page that was opened before the period was raised asks too."""
        stored = self.instance.retention_days
        if not self.instance.pk or not days or (stored is not None and days >= stored):
            return
        agreement = gettext("Yes, delete for good all messages older than %(days)s days") % {"days": days}
        warning = gettext("Older messages will be deleted, and cannot be brought back. Tick the box to confirm.")
        self._require_agreement("confirm_retention", str(days), agreement, warning)

    def _confirm_new_address(self, slug: str) -> None:
        if slug == self.instance.slug:
            return
        names = {"old": self.instance.slug, "new": slug}
        agreement = gettext("Yes, stop the addresses with “%(old)s” and use “%(new)s”") % names
        warning = str(self.instance.channel_type.new_address_warning)
        self._require_agreement("confirm_slug", slug, agreement, warning)

    def _require_agreement(self, name: str, value: str, agreement: str, warning: str) -> None:
        self.fields[name].widget = ConfirmationBox(choices=[(value, agreement)])
        if self.cleaned_data.get(name) != value:
            self.add_error(name, warning)


def _secret_slot(channel: str) -> Setting:
    """Where this channel's kind of `secret` waits while the inbox is on a channel with another kind."""
    is_own = channel in CHANNELS and CHANNELS[channel].has_own_secret
    return Setting(f"secret:{channel if is_own else 'standard'}", EncryptedField())
