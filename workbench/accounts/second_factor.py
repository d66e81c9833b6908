"""A person's authenticator app and recovery codes: switching them on and off, and checking a code."""

import base64
import hashlib
import re
import secrets
from datetime import datetime, timedelta
from urllib.parse import quote, urlencode, urlsplit
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django_otp.oath import TOTP

from plumbing.database import write_transaction
from workbench.accounts.history import AccountEvent, record_event
from workbench.accounts.limits import DAY, Limit, clear_counts, count_attempt, discount_attempt, time_to_wait
from workbench.models.account import SecondFactor, SignInPolicy
from workbench.roles.offboarding import end_sessions

_RECOVERY_CODES = 10
# 16 of these hold 79 bits, too many to search for from a digest. Those that are easily confused are left out.
_RECOVERY_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
_RECOVERY_LENGTH = 16


def new_seed() -> str:
    return base64.b32encode(secrets.token_bytes(20)).decode()


def authenticator_url(user: User, seed: str) -> str:
    """What the QR code holds. The host tells several installations apart in the app."""
    name = f"{user.get_username()} ({urlsplit(settings.PUBLIC_URL).hostname})"
    return f"otpauth://totp/Roteiro:{quote(name, safe='')}?{urlencode({'secret': seed, 'issuer': 'Roteiro'})}"


def matching_step(seed: str, typed: str, *, now: datetime, after: int = -1) -> int | None:
    """The time step whose code this is, if that is later than `after` and within one step of now."""
    code = _normalise(typed)
    if not (seed and re.fullmatch("[0-9]{6}", code)):
        return None
    totp = TOTP(base64.b32decode(seed))
    totp.time = now.timestamp()
    return totp.t() if totp.verify(int(code), tolerance=1, min_t=after + 1) else None


def factor_uid_of(user: User) -> UUID | None:
    return SecondFactor.objects.filter(user=user).values_list("uid", flat=True).first()


def count_recovery_codes(user: User) -> int:
    return len(SecondFactor.objects.filter(user=user).values_list("recovery_digests", flat=True).first() or ())


def enable_factor(user: User, seed: str, step: int, *, keep: HttpRequest) -> tuple[UUID, list[str]]:
    """Replace any earlier app, and end the person's other sessions. Returns its id and its recovery codes."""
    with write_transaction():
        User.objects.select_for_update(no_key=True).filter(pk=user.pk).exists()
        event = AccountEvent.FACTOR_REPLACED if _delete_factor(user) else AccountEvent.FACTOR_ENABLED
        factor = SecondFactor.objects.create(user=user, seed=seed, last_step=step)
        codes = _store_recovery_codes(user)
        record_event(user, event)
    end_sessions(user, keep=keep)
    return factor.uid, codes


def renew_recovery_codes(user: User) -> list[str]:
    with write_transaction():
        record_event(user, AccountEvent.CODES_RENEWED)
        return _store_recovery_codes(user)


def disable_factor(user: User) -> None:
    with write_transaction():
        if _delete_factor(user):
            record_event(user, AccountEvent.FACTOR_DISABLED)


def reset_factor(user: User, *, by: User | None) -> bool:
    """For a lost phone, which may still be signed in. `by` is None for the command. Returns whether there was one."""
    with write_transaction():
        if not _delete_factor(user):
            return False
        record_event(user, AccountEvent.FACTOR_RESET if by else AccountEvent.FACTOR_RESET_BY_COMMAND, by=by)
    end_sessions(user)
    return True


def use_code(user: User, typed: str, *, now: datetime) -> bool:
    """Accept a code from the app or a recovery code, once. May raise `TooManyAttempts`."""
    # Counted apart, so that someone who has the password and guesses at the app's codes leaves a way in.
    subject = f"code:{user.pk}:{'recovery' if is_recovery_code(typed) else 'app'}"
    limits = [Limit(subject, 5, timedelta(minutes=15)), Limit(subject, 20, DAY)]
    counted = count_attempt(limits, now=now)
    if _use_recovery_code(user, typed) if is_recovery_code(typed) else _use_app_code(user, typed, now):
        discount_attempt(counted)
        return True
    if time_to_wait(limits, now=now):
        record_event(user, AccountEvent.CODES_BLOCKED)
    return False


def is_recovery_code(typed: str) -> bool:
    return len(_normalise(typed)) == _RECOVERY_LENGTH


def clear_code_counts(user: User) -> None:
    clear_counts(f"code:{user.pk}:")


def is_factor_required() -> bool:
    return SignInPolicy.objects.filter(requires_second_factor=True).exists()


def must_enrol(user: User) -> bool:
    return is_factor_required() and factor_uid_of(user) is None


def set_factor_required(is_required: bool, *, by: User) -> None:
    with write_transaction():
        SignInPolicy.objects.update_or_create(pk=1, defaults={"requires_second_factor": is_required})
        record_event(by, AccountEvent.REQUIRED if is_required else AccountEvent.NOT_REQUIRED)


def _use_app_code(user: User, typed: str, now: datetime) -> bool:
    with write_transaction():
        factor = SecondFactor.objects.select_for_update().filter(user=user).first()
        if factor is None or (step := matching_step(factor.seed, typed, now=now, after=factor.last_step)) is None:
            return False
        factor.last_step = step
        factor.save(update_fields=["last_step"])
    return True


def _use_recovery_code(user: User, typed: str) -> bool:
    digest = _recovery_digest(typed)
    with write_transaction():
        factor = SecondFactor.objects.select_for_update().defer("seed").filter(user=user).first()
        if factor is None or digest not in factor.recovery_digests:
            return False
        factor.recovery_digests.remove(digest)
        factor.save(update_fields=["recovery_digests"])
        record_event(user, AccountEvent.RECOVERY_CODE_USED)
    return True


def _store_recovery_codes(user: User) -> list[str]:
    codes = [
        "-".join("".join(secrets.choice(_RECOVERY_ALPHABET) for _ in range(4)) for _ in range(_RECOVERY_LENGTH // 4))
        for _ in range(_RECOVERY_CODES)
    ]
    SecondFactor.objects.filter(user=user).update(recovery_digests=[_recovery_digest(code) for code in codes])
    return codes


def _recovery_digest(code: str) -> str:
    """With no key, so that the codes outlive a rotation or the loss of the secret key."""
    return hashlib.sha256(_normalise(code).encode()).hexdigest()


def _delete_factor(user: User) -> bool:
    """Without reading the seed, so that it works under a wrong secret key too."""
    clear_code_counts(user)
    return bool(SecondFactor.objects.filter(user=user).defer("seed").delete()[0])


def _normalise(typed: str) -> str:
    return re.sub(r"[\W_]", "", typed).lower()
