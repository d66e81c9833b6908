"""Sends a digest by e-mail or webhook, and says what to change when that fails."""

import smtplib
import ssl
from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db import models
from django.utils.translation import gettext_lazy as _

from plumbing.database import release_connection
from plumbing.http import OutboundError, post_signed
from plumbing.text import storable
from workbench.alerts.digests import Digest
from workbench.models.alert import AlertRecipient

TIMEOUT_SECONDS = 10


class Problem(models.TextChoices):
    NO_MAIL_SERVER = "no_mail_server", _("No mail server is set. Set EMAIL_URL where Roteiro runs, and restart it.")
    MAIL_UNREACHABLE = "mail_unreachable", _("The mail server did not answer. Check the host and port in EMAIL_URL.")
    MAIL_ENCRYPTION = (
        "mail_encryption",
        _("The secure connection failed. In EMAIL_URL, use smtp+tls:// with port 587, or smtp+ssl:// with port 465."),
    )
    MAIL_SIGN_IN = (
        "mail_sign_in",
        _(
            "The mail server did not let Roteiro sign in. Check the user and password in EMAIL_URL, and use smtp+tls://."
        ),
    )
    MAIL_SENDER = (
        "mail_sender",
        _("The mail server refused the sender. Set ROTEIRO_EMAIL_FROM to an address it allows."),
    )
    MAIL_ADDRESS = "mail_address", _("The mail server refused this e-mail address. Check its spelling.")
    MAIL_REFUSED = "mail_refused", _("The mail server did not accept the message. Ask whoever runs it why.")
    UNREACHABLE = "unreachable", _("The webhook did not answer. Check its address, and that it is running.")
    NOT_FOUND = "not_found", _("There is no webhook at this address. Copy the address again.")
    NOT_ALLOWED = "not_allowed", _("The webhook refused Roteiro. Check its address and the signing secret.")
    REFUSED = "refused", _("The webhook did not accept the alert. Check that it takes JSON with a “text” field.")
    BUSY = "busy", _("The webhook is busy or has a fault of its own. If this lasts, ask whoever runs it.")


class NotSent(Exception):
    def __init__(self, problem: Problem, detail: str = "", *, retry_after: float | None = None) -> None:
        super().__init__(problem.value)
        self.problem, self.retry_after = problem, retry_after
        self.detail = storable(" ".join(detail.split()))[:300]


def send_digest(recipient: AlertRecipient, digest: Digest) -> None:
    (_send_email if recipient.kind == AlertRecipient.Kind.EMAIL else _post_webhook)(recipient, digest)


def _post_webhook(recipient: AlertRecipient, digest: Digest) -> None:
    payload = {"type": "test" if digest.is_test else "alert", "id": digest.id, "text": digest.text}
    try:
        post_signed(
            recipient.url,
            {**payload, "items": digest.items},
            secret=recipient.secret,
            webhook_id=digest.id,
            timeout=TIMEOUT_SECONDS,
        )
    except OutboundError as error:
        raise NotSent(_webhook_problem(error), str(error), retry_after=error.retry_after) from None


def _webhook_problem(error: OutboundError) -> Problem:
    if (status := error.status) is None:
        return Problem.UNREACHABLE
    if status in (401, 403):
        return Problem.NOT_ALLOWED
    if status < 400 or status in (404, 405, 410):
        return Problem.NOT_FOUND
    return Problem.REFUSED if error.is_permanent else Problem.BUSY


def _send_email(recipient: AlertRecipient, digest: Digest) -> None:
    send_email(recipient.email, digest.subject, digest.text, digest.id)


def send_email(address: str, subject: str, text: str, message_id: str) -> None:
    """Raises `NotSent`."""
    if not settings.EMAIL_HOST:
        raise NotSent(Problem.NO_MAIL_SERVER)
    domain = settings.DEFAULT_FROM_EMAIL.rpartition("@")[2].strip("> ")
    # Auto-Submitted keeps out-of-office replies away.
    headers = {"Message-ID": f"<{message_id}@{domain}>", "Auto-Submitted": "auto-generated"}
    server = get_connection(timeout=TIMEOUT_SECONDS)
    release_connection()
    try:
        server.open()
        EmailMessage(subject, text, to=[address], headers=headers, connection=server).send()
    except (OSError, ValueError) as error:
        problem = _mail_problem(error)
        raise NotSent(problem, "" if isinstance(error, UnicodeError) else _error_text(error)) from None
    finally:
        with suppress(OSError):  # A message that was accepted is sent, however the goodbye goes.
            server.close()


def _mail_problem(error: Exception) -> Problem:
    """A password that is not ASCII makes smtplib raise a UnicodeError, whose text quotes it."""
    if isinstance(error, smtplib.SMTPAuthenticationError | UnicodeError) or getattr(error, "smtp_code", 0) == 530:
        return Problem.MAIL_SIGN_IN
    if isinstance(error, smtplib.SMTPNotSupportedError | ssl.SSLError):
        return Problem.MAIL_ENCRYPTION
    if isinstance(error, smtplib.SMTPSenderRefused):
        return Problem.MAIL_SENDER
    if isinstance(error, smtplib.SMTPRecipientsRefused | ValueError):
        return Problem.MAIL_ADDRESS
    is_an_answer = isinstance(error, smtplib.SMTPException) and not isinstance(error, smtplib.SMTPServerDisconnected)
    return Problem.MAIL_REFUSED if is_an_answer else Problem.MAIL_UNREACHABLE


def _error_text(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        words = error.smtp_error
        return f"{error.smtp_code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"
    return str(error)
