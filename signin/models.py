"""How people sign in: the provider and its rules, the accounts that it has made, and second factors."""

from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.keys import SealedField
from collectorweb.models import Team

ONLY_ROW = 1


class Provider(models.Model):
    """The OpenID provider. There is at most one."""

    enabled = models.BooleanField(default=False)
    name = models.CharField(max_length=60)
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=500)
    client_secret = SealedField(blank=True)
    scopes = models.CharField(max_length=500, default="openid profile email")
    ca_certificate = models.TextField(blank=True)
    username_claim = models.CharField(max_length=200, default="preferred_username")
    roles_claim = models.CharField(max_length=200, default="groups", blank=True)
    """If it is empty, an admin gives the roles by hand."""
    employee_id_claim = models.CharField(max_length=200, blank=True)
    trusts_mail = models.BooleanField(default=False)
    session_hours = models.PositiveSmallIntegerField(default=12)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("sign_in_settings")


class ClaimRule(models.Model):
    """Whoever has this value in the provider's claim for roles gets this role, in a team or outside teams."""

    value = models.CharField(max_length=500)
    role = models.CharField(max_length=10)
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["value", "pk"]

    def __str__(self) -> str:
        return f'"{self.value}" gives {self.gives}'

    @property
    def gives(self) -> str:
        return f"{self.role} in {self.team}" if self.team else self.role


class ProvidedAccount(models.Model):
    """Ties a user to a person at a provider. Nothing but the issuer and the subject ever finds one."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="provided_account")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    employee_id = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_for_a_subject")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class SecondFactor(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="second_factor")
    seed = SealedField()
    last_step = models.BigIntegerField()
    """The 30 seconds whose code was last used. Neither that code nor an earlier one works again."""
    recovery_digests = models.JSONField(default=list)
    """Of the recovery codes that are left."""
    failures = models.PositiveIntegerField(default=0)
    """Wrong codes since the last right one."""
    locked_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"second factor of {self.user}"

    @property
    def is_locked(self) -> bool:
        return self.locked_until is not None and self.locked_until > timezone.now()


class Policy(models.Model):
    """Which local accounts must have a second factor. There is at most one row."""

    class Required(models.TextChoices):
        NOBODY = "nobody", "Nobody: each person chooses"
        ADMINS = "admins", "Admins, also those of a team"
        EVERYONE = "everyone", "Every local account"

    required_of = models.CharField(max_length=10, choices=Required, default=Required.NOBODY)

    class Meta:
        verbose_name_plural = "policies"

    def __str__(self) -> str:
        return self.required_of

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls(pk=ONLY_ROW)

    @classmethod
    def require_of(cls, wanted: str) -> None:
        policy = cls.current()
        if policy.required_of != wanted:
            changes = [("Required of", policy.required_of, wanted)]
            record(AuditKind.SETTING, "changed who must have a second factor", changes=changes)
            policy.required_of = wanted
            policy.save()
