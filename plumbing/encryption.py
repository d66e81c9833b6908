"""Encrypts secrets at rest, with a key derived from the installation's secret key."""

import base64
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.crypto import salted_hmac


def encrypt(secret: str) -> str:
    return _cipher(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS).encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return _decrypted(stored, settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    except InvalidToken:
        raise ImproperlyConfigured(
            "A stored secret was encrypted with another secret key. "
            "Put the original `secret_key` file back in the data folder, or set ROTEIRO_SECRET_KEY to its content. "
            "If the key has just been changed, restart this process, and keep the old key as a fallback."
        ) from None


@lru_cache(maxsize=512)
def _decrypted(stored: str, *secret_keys: str) -> str:
    """Cached, since a turn reads its inbox's secrets each time that it takes the lock."""
    return _cipher(*secret_keys).decrypt(stored).decode()


@lru_cache(maxsize=4)
def _cipher(*secret_keys: str) -> MultiFernet:
    keys = (salted_hmac("roteiro.encryption", "", key, algorithm="sha256").digest() for key in secret_keys)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in keys])
