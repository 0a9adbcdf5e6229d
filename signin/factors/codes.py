"""Makes and checks codes. Each works once."""

import hashlib
import secrets
from datetime import timedelta

import pyotp
import segno
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from collectorweb.audit import AuditKind, record
from collectorweb.errors import Refused
from collectorweb.keys import WrongKey, seal, unseal
from signin.models import SecondFactor

RECOVERY_CODES = 10
FREE_FAILURES = 5
FIRST_WAIT = timedelta(minutes=15)
LONGEST_WAIT = timedelta(days=1)
WRONG = "This code is wrong, or was used already. Wait for the next one, and check the clock of your phone."

_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_RECOVERY_LENGTH = 16


def new_seed() -> str:
    return pyotp.random_base32()


def qr_code(seed: str, user: User, site: str) -> str:
    """As a `data:` address of an image."""
    uri = pyotp.TOTP(seed).provisioning_uri(f"{user.username} at {site}", issuer_name="Collectorweb")
    return str(segno.make(uri, micro=False).svg_data_uri(scale=4, light="white"))


def enrol(user: User, seed: str, code: str) -> list[str]:
    """`code` shows that the app has the seed. Gives the recovery codes, which cannot be had again."""
    if (step := _step_of(seed, _tidied(code))) is None:
        raise Refused("This code is wrong. Type the one that the app shows now, and check the clock of your phone.")
    factor = SecondFactor(user=user, seed=seal(seed.encode()), last_step=step)
    recovery_codes = _draw_recovery_codes(factor)
    try:
        with transaction.atomic():
            factor.save()
            record(AuditKind.ROLE, "set up a second factor", by=user)
    except IntegrityError:
        raise Refused("This account has a second factor already. Sign in with a code from it.") from None
    return recovery_codes


def renew_recovery_codes(factor: SecondFactor) -> list[str]:
    recovery_codes = _draw_recovery_codes(factor)
    factor.save(update_fields=["recovery_digests"])
    record(AuditKind.ROLE, "made new recovery codes")
    return recovery_codes


def spend(user: User, code: str) -> str:
    """Uses a code up, and says of which kind it was. Raises `Refused`, so call it outside any transaction."""
    with transaction.atomic():
        factor = SecondFactor.objects.select_for_update().filter(user=user).first()
        if factor is None:
            raise Refused("This account no longer has a second factor. Start again.")
        if factor.is_locked:
            raise Refused(_wait_for(factor))
        kind = _take(factor, _tidied(code))
        factor.failures = 0 if kind else factor.failures + 1
        if (beyond := factor.failures - FREE_FAILURES) >= 0:
            factor.locked_until = timezone.now() + min(FIRST_WAIT * 2 ** min(beyond, 10), LONGEST_WAIT)
        factor.save()
    if not kind:
        record(AuditKind.SIGN_IN, "failed to sign in as", user, by="", details="The second factor's code is wrong.")
        raise Refused(_wait_for(factor) if factor.is_locked else WRONG)
    return kind


def unlock(user: User) -> None:
    SecondFactor.objects.filter(user=user).update(failures=0, locked_until=None)


def _take(factor: SecondFactor, code: str) -> str:
    if len(code) == _RECOVERY_LENGTH:
        if _digest(code) not in factor.recovery_digests:
            return ""
        factor.recovery_digests.remove(_digest(code))
        return "a recovery code"
    try:
        step = _step_of(unseal(factor.seed).decode(), code)
    except WrongKey:
        raise Refused("The server's master key does not open your second factor. Use a recovery code.") from None
    if step is None or step <= factor.last_step:
        return ""
    factor.last_step = step
    return "a code"


def _step_of(seed: str, code: str) -> int | None:
    """The codes just before and after the present one count too, for slow fingers and clocks."""
    totp = pyotp.TOTP(seed)
    now = totp.timecode(timezone.now())
    return next(
        (step for step in (now + 1, now, now - 1) if constant_time_compare(totp.generate_otp(step), code)), None
    )


def _draw_recovery_codes(factor: SecondFactor) -> list[str]:
    drawn = ["".join(secrets.choice(_LETTERS) for _ in range(_RECOVERY_LENGTH)) for _ in range(RECOVERY_CODES)]
    factor.recovery_digests = [_digest(code) for code in drawn]
    return ["-".join(code[start : start + 4] for start in range(0, _RECOVERY_LENGTH, 4)) for code in drawn]


def _wait_for(factor: SecondFactor) -> str:
    until = timezone.localtime(factor.locked_until)
    return f"There were too many wrong codes. Try again after {until:%Y-%m-%d %H:%M %Z}, or ask an admin to unlock it."


def _tidied(code: str) -> str:
    return "".join(code.replace("-", "").lower().split())


def _digest(code: str) -> str:
    # 79 random bits need no slow hash. It needs no key either, so a code still works when the master key is lost.
    return hashlib.sha256(code.encode()).hexdigest()
