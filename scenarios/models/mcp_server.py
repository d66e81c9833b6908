from contextlib import suppress
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.base_models import Named
from plumbing.fields import EncryptedField, EncryptedUrlField, validate_http_url
from plumbing.ip_addresses import is_link_local


class McpServer(Named):
    """Someone else's MCP server, whose tools can be imported."""

    url = EncryptedUrlField(
        _("URL"),
        max_length=2000,
        validators=[validate_http_url],
        help_text=_("The server's “streamable HTTP” address, which usually ends in /mcp."),
    )
    api_key = EncryptedField(
        _("key"),
        blank=True,
        validators=[RegexValidator(r"\A[!-~]([ -~]*[!-~])?\Z", _("A key has no accents or line breaks."))],
        help_text=_("Leave it empty if the server asks for none."),
    )
    key_header = models.CharField(
        _("header for the key"),
        max_length=100,
        blank=True,
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", _("Write only the header's name, such as X-API-Key."))],
        help_text=_("Such as X-API-Key. Leave it empty to send “Authorization: Bearer” and the key."),
    )
    # What the server said of each tool when it was imported, by name, to tell its later edits from staff's.
    imported_as = models.JSONField(default=dict, blank=True, editable=False)

    class Meta(Named.Meta):
        verbose_name = _("MCP server")
        verbose_name_plural = _("MCP servers")

    def clean(self) -> None:
        super().clean()
        with suppress(ValueError):  # The field reports a malformed address.
            if is_link_local(urlsplit(self.url or "").hostname or ""):
                raise ValidationError({"url": gettext("This is a link-local address, and those are never called.")})

    @property
    def headers(self) -> dict[str, str]:
        if not self.api_key:
            return {}
        if self.key_header:
            return {self.key_header: self.api_key}
        # Servers' manuals show a key with its scheme, and it gets pasted that way.
        return {"Authorization": f"Bearer {self.api_key.removeprefix('Bearer ')}"}
