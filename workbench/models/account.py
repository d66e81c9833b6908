"""What signing in stores beside Django's user: second factors, password links and counts of attempts."""

import uuid

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from plumbing.fields import EncryptedField


class SecondFactor(models.Model):
    """A person's authenticator app. django-otp's own tables would keep the seed and the codes in the clear."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="second_factor")
    uid = models.UUIDField(default=uuid.uuid4)  # New with each seed. Sessions and trusted browsers name it.
    seed = EncryptedField()  # In Base32. Empty after a restore that forgot secrets.
    last_step = models.BigIntegerField()  # The 30-second step of the last code that was accepted.
    recovery_digests = models.JSONField(default=list)

    class Meta:
        verbose_name = _("two-step sign-in")
        default_permissions = ()

    def __str__(self) -> str:
        return f"Second factor of user {self.user_id}"


class SignInPolicy(models.Model):
    """At most one row, for the whole installation."""

    requires_second_factor = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "Sign-in policy"


class PasswordLink(models.Model):
    """A person's one live link. The token is not stored, and cannot be made from this without the secret key."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="password_link")
    nonce = models.UUIDField()
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Password link of user {self.user_id}"


class LinkRequest(models.Model):
    """One use of "Forgot my password" that awaits its job. It has no user if what was typed matched nobody."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    language = models.CharField(max_length=10)
    asked_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Link request {self.pk}"


class CountedAttempt(models.Model):
    """One attempt under one limit, which counts until it expires."""

    key = models.CharField(max_length=120, db_index=True)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
