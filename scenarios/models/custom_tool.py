from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.base_models import Named
from plumbing.fields import EncryptedField, EncryptedUrlField, NamedTextsField, TextListField, validate_http_url
from plumbing.registry import Registry
from plumbing.text import fold
from scenarios.http_calls.headers import validate_header_lines, validate_headers
from scenarios.models.mcp_server import McpServer
from scenarios.tools.definitions import TOOLS
from scenarios.tools.http.parameters import Parameter, parameter_problems
from scenarios.tools.http.urls import url_problems

# Each takes a tool's slug, and says which rows refer to it. Empty if nothing does.
TOOL_DEPENDENTS: Registry[Callable[[str], str]] = Registry()


class CustomTool(Named):
    """A tool that an administrator added. Agents call it by its slug."""

    class Kind(models.TextChoices):
        HTTP = "http", _("A call to your own API")
        MCP = "mcp", _("Imported from an MCP server")

    class Method(models.TextChoices):
        GET = "GET", "GET"
        POST = "POST", "POST"
        PUT = "PUT", "PUT"
        PATCH = "PATCH", "PATCH"
        DELETE = "DELETE", "DELETE"

    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.HTTP)
    description = models.TextField(
        _("description"), max_length=4000, help_text=_("For the bot: what the tool does, and when to use it.")
    )
    changes_something = models.BooleanField(  # As an administrator stated it. Read `may_change_something`.
        _("changes something"),
        null=True,
        blank=True,
        choices=[
            (None, _("Yes, unless it is a GET request")),
            (True, _("Yes: it books, cancels or sends")),
            (False, _("No: I am sure that it only reads")),
        ],
        help_text=_("Such a tool is not repeated, and is not run in rehearsals or while the inbox is not live."),
    )
    timeout_seconds = models.PositiveSmallIntegerField(
        _("seconds to wait"), default=10, validators=[MinValueValidator(1), MaxValueValidator(45)]
    )
    max_result_kilobytes = models.PositiveIntegerField(
        _("largest result, in KiB"), default=64, validators=[MinValueValidator(1)]
    )
    response_fields = TextListField(
        _("fields to keep"),
        help_text=_("One to a line, such as rooms.price. Empty, the bot gets everything. The test lets you tick them."),
    )
    success_label = models.CharField(
        _("label when it succeeds"),
        max_length=100,
        blank=True,
        help_text=_("Put on the conversation, such as “booked”. An experiment can have it as its goal."),
    )

    method = models.CharField(_("method"), max_length=8, choices=Method, default=Method.GET)
    url = EncryptedUrlField(
        _("URL"),
        max_length=2000,
        blank=True,
        validators=[validate_http_url],
        help_text=_("Such as https://example.com/orders/{number}, where “number” is a parameter below."),
    )
    parameters = models.JSONField(_("parameters"), default=list, blank=True)  # Each has the fields of a `Parameter`.
    headers = NamedTextsField(
        _("other headers"), validators=[validate_headers], help_text=_("One to a line, such as Accept-Language = pt.")
    )
    secret_headers = EncryptedField(
        _("secret headers"),
        blank=True,
        validators=[validate_header_lines],
        help_text=_("One to a line, such as “Authorization: Bearer your-key”. They are never shown again."),
    )

    server = models.ForeignKey(
        McpServer, models.PROTECT, verbose_name=_("MCP server"), null=True, blank=True, related_name="tools"
    )
    remote_name = models.CharField(_("name on the server"), max_length=200, blank=True)
    input_schema = models.JSONField(default=dict, blank=True, editable=False)

    class Meta(Named.Meta):
        verbose_name = _("tool")
        verbose_name_plural = _("tools")

    def clean(self) -> None:
        super().clean()
        if not fold(self.success_label).strip():
            self.success_label = ""
        if self._is_a_get and not self.changes_something:
            self.changes_something = None  # Or a "no" that was true of a GET would carry over to another method.
        problems = {"slug": self._slug_problems()} | self._call_problems()
        if problems := {field: messages for field, messages in problems.items() if any(messages)}:
            raise ValidationError(problems)

    def _slug_problems(self) -> list[str]:
        if self.slug.lower() in TOOLS:
            return [gettext("A built-in tool has this name. Choose another.")]
        saved = CustomTool.objects.filter(pk=self.pk).first() if self.pk else None
        return [saved.why_it_must_stay()] if saved and saved.slug != self.slug else []

    def _call_problems(self) -> dict[str, list[str]]:
        if self.kind != self.Kind.HTTP:
            missing = [name for name in ("server", "remote_name") if not getattr(self, name)]
            return {name: [gettext("An imported tool needs this.")] for name in missing}
        problems = {"parameters": list(parameter_problems(self.http_parameters, method=self.method))}
        if self.method not in (self.Method.GET, self.Method.POST) and not self.may_change_something:
            problems["changes_something"] = [gettext("A call with this method always changes something.")]
        with suppress(ValidationError):  # The field reports that itself.
            validate_http_url(self.url)
            problems["url"] = list(url_problems(self.url, self.http_parameters))
        return problems

    def clean_fields(self, exclude: Any = None) -> None:
        super().clean_fields(exclude)
        if self.kind == self.Kind.HTTP and not self.url and "url" not in (exclude or ()):
            raise ValidationError({"url": gettext("Enter a full address that starts with http:// or https://.")})

    @property
    def may_change_something(self) -> bool:
        return not self._is_a_get if self.changes_something is None else self.changes_something

    @property
    def _is_a_get(self) -> bool:
        return self.kind == self.Kind.HTTP and self.method == self.Method.GET

    @property
    def http_parameters(self) -> list[Parameter]:
        return [Parameter(**fields) for fields in self.parameters]

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        if reason := self.why_it_must_stay():
            raise models.ProtectedError(reason, {self})
        return super().delete(*args, **kwargs)

    @property
    def owner(self) -> Any:
        """The row that inboxes are given: the tool itself, or the server that it was imported from."""
        return self if self.kind == self.Kind.HTTP else self.server

    def inboxes_using(self) -> list[Any]:
        return list(self.owner.inboxes.all())

    def why_it_must_stay(self) -> str:
        """Others hold its short name, so it cannot be deleted or given another while they do."""
        reasons = (explain(self.slug) for explain in reversed(TOOL_DEPENDENTS.values()))  # Lowest package first.
        return next(filter(None, reasons), "")
