"""Connectors and their connections.

Every command loads the models, so packages and transformations are imported only when a connection is used.
"""

import json
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Self

from django.conf import settings as django_settings
from django.contrib.auth.models import User
from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from pydantic import ValidationError

from collectorweb.declarations.base import describe
from collectorweb.declarations.wording import explain
from collectorweb.keys import SealedField, WrongKey, seal, unseal
from collectorweb.models import Bounded, Membership, Team
from collectorweb.roles import Role, Scope, is_admin, roles_in
from connections.errors import AccessError
from connections.settings.secrets import split_secrets, with_secrets

if TYPE_CHECKING:
    from connections.access import Access, Part
    from connections.packages.base import Package
    from connections.transformations.declarations import Transformation

LANGUAGES = range(1, 17)
MAX_IDENTIFIER = 442
MAX_NAME = 442

connection_identifier = RegexValidator(
    r"\A[A-Za-z][A-Za-z0-9.-]{0,441}\Z",
    "An identifier is a letter followed by up to 441 letters, digits, points or dashes.",
)
connector_identifier = RegexValidator(
    r"\A[A-Za-z][A-Za-z0-9._-]{0,441}\Z",
    "A connector's identifier is a letter followed by up to 441 letters, digits, points, dashes or underscores.",
)


class Deactivation(IntEnum):
    NONE = 0
    EXPORT = 1
    FULFILL = 2


class Named(models.Model):
    display_names = models.JSONField(default=dict)
    """By the language's number, from "1" to "16"."""
    identifier: "models.CharField[str, str]"

    class Meta:
        abstract = True
        ordering = [Lower("identifier")]
        constraints = [models.UniqueConstraint(Lower("identifier"), name="%(class)s_identifier_in_any_case")]

    def __str__(self) -> str:
        return self.identifier

    @property
    def name(self) -> str:
        return str(self.display_names.get("1") or self.identifier)

    @classmethod
    def find(cls, identifier: str) -> Self | None:
        if not (identifier.isascii() and identifier.isprintable()):
            return None
        return cls._default_manager.filter(identifier__iexact=identifier).first()


class Connector(Named):
    """A system that one or more connections lead to."""

    identifier = models.CharField(max_length=MAX_IDENTIFIER, validators=[connector_identifier])


class Connection(Named, Bounded):
    identifier = models.CharField(max_length=MAX_IDENTIFIER, validators=[connection_identifier])
    connector = models.ForeignKey(Connector, models.PROTECT, related_name="connections")
    package = models.CharField(max_length=20)
    deactivation = models.PositiveSmallIntegerField(default=0)
    settings = models.JSONField(default=dict)
    """The package's settings without their secrets. After an import they may be incomplete."""
    secrets = SealedField(blank=True)
    transformations = models.JSONField(default=list)
    editors = models.ManyToManyField(django_settings.AUTH_USER_MODEL, blank=True, related_name="connections")
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="connections")

    seen_with = ("team",)

    def get_absolute_url(self) -> str:
        return reverse("connection", args=[self.pk])

    @classmethod
    def usable_by(cls, user: User | None) -> "models.QuerySet[Connection]":
        """None stands for the command line. A team's connection takes a role in that team, as well as the grant."""
        if user is None or is_admin(user):
            return cls.objects.all()
        if Role.EDITOR not in roles_in(user, Scope.ANY_TEAM):
            return cls.objects.none()
        held = Membership._base_manager.filter(user=user)
        granted = models.Q(pk__in=cls.editors.through.objects.filter(user=user).values("connection"))
        as_editor = models.Q(team=None) | models.Q(team__in=held.filter(role=Role.EDITOR).values("team"))
        return cls.objects.filter(granted & as_editor | models.Q(team__in=held.filter(role=Role.ADMIN).values("team")))

    @property
    def package_type(self) -> "type[Package]":
        from connections.packages import PACKAGES
        from connections.packages.missing import MissingPackage

        return PACKAGES.get(self.package, MissingPackage)

    @property
    def package_is_installed(self) -> bool:
        from connections.packages import PACKAGES

        return self.package in PACKAGES

    def require_package(self) -> None:
        """Raises `AccessError` if its plug-in is gone."""
        from connections.packages import PACKAGES

        if not self.package_is_installed:
            missing = f'Its package "{self.package}" is not installed. It keeps its settings, but cannot be used.'
            raise AccessError(f"{missing} {PACKAGES.why_missing(self.package)}")

    @property
    def icon(self) -> str:
        return self.package_type.icon

    @property
    def has_tables(self) -> bool:
        return self.package_type.has_tables

    @property
    def package_title(self) -> str:
        return self.package_type.title() if self.package_is_installed else f"{self.package} (not installed)"

    @property
    def allowed(self) -> str:
        """What lines may do with it."""
        parts = {
            "Read": self.package_is_installed and self.deactivated != "export",
            "Write": self.package_type.fulfills and self.deactivated != "fulfill",
            "Plan changes": bool(self.settings.get("allow_changes")) and self.deactivated != "fulfill",
        }
        return " and ".join(verb for verb, active in parts.items() if active).capitalize() or "Do nothing"

    @property
    def deactivated(self) -> "Part | None":
        parts: dict[int, Part] = {Deactivation.EXPORT: "export", Deactivation.FULFILL: "fulfill"}
        return parts.get(self.deactivation)

    def steps(self) -> "list[Transformation]":
        from connections.transformations.declarations import Transformations

        return Transformations(transformations=self.transformations).transformations

    def opened_secrets(self) -> dict[str, str]:
        """By their places, such as `sign_in.token`. Raises `WrongKey` if they were sealed with a key that is gone."""
        return dict(json.loads(unseal(self.secrets))) if self.secrets else {}

    def readable_settings(self) -> dict[str, Any]:
        """The settings with their secrets, or without those that can no longer be read."""
        try:
            return with_secrets(self.settings, self.opened_secrets())
        except WrongKey:
            return dict(self.settings)

    def put_settings(self, data: dict[str, Any]) -> None:
        """Seals the secrets among the settings. The name of an environment variable is no secret."""
        self.settings, secrets = split_secrets(self.package_type, data)
        self.secrets = seal(json.dumps(secrets).encode()) if secrets else ""

    def access(self) -> "Access":
        from connections.access import Access

        self.require_package()
        try:
            package = self.package_type.model_validate(with_secrets(self.settings, self.opened_secrets()))
        except WrongKey as error:
            raise AccessError(f"Its password cannot be read. {error} Or enter the password again.") from None
        except ValidationError as error:
            faults = " ".join(f"{describe(path)}: {text}" for path, text in explain(error, self.package_type))
            raise AccessError(f"Its settings are incomplete, and an admin must finish them. {faults}") from None
        return Access(self.identifier, package, self.steps(), self.deactivated)
