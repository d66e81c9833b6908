"""Makes and validates secrets for agents that take any text as one. A Standard Webhooks secret has a fixed form."""

import re
import secrets

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _


def new_key() -> str:
    """Letters and digits alone, so that it needs no quotes in a shell, a `.env` file or YAML."""
    return secrets.token_hex(32)


def validate_key(key: str) -> None:
    if not re.fullmatch(r"[!-~]{16,}", key):
        raise ValidationError(_("A secret has 16 or more characters, and no spaces or accents."), code="invalid")
