"""A connection's settings, for a target that checks its own against them."""

from dataclasses import replace

from pydantic import ValidationError

from collectorweb.declarations.wording import explain
from connections.access import Access
from connections.errors import AccessError
from connections.packages.base import Package
from connections.settings.bounds import Bounds
from connections.settings.scim_bounds import ScimBounds
from lines.engine.errors import LineError
from lines.engine.step import Step

_UNPREPARED = "Changes are turned off. For a dry run, an admin must first fill in the tab Changes."


def access_for_planning(step: Step, connection: str) -> Access:
    """A dry run plans as if changes were turned on, so that an admin can read its plan before doing that."""
    access = step.run.host.connection(connection)
    package = access.package
    if not (step.run.dry and isinstance(package, Bounds)) or package.allow_changes or access.deactivated:
        return access
    # A plan shows more of a system than the connection's tables may, so an admin must have meant it for changes.
    if isinstance(package, ScimBounds) and not (
        package.allowed_attributes or package.protected_users or package.protected_groups
    ):
        raise AccessError(f"{_UNPREPARED} Name its allowed attributes, or its protected users or groups.")
    declared = type(package)
    settings = {field.alias or name: getattr(package, name) for name, field in declared.model_fields.items()}
    try:
        return replace(access, package=declared.model_validate(settings | {"allow_changes": True}))
    except ValidationError as error:
        faults = " ".join(text for _, text in explain(error, declared))
        raise AccessError(f"{_UNPREPARED} {faults}") from None


def package_of(step: Step, connection: str) -> Package | None:
    """None if the connection cannot be used, which `FulfilTarget.problems` reports."""
    try:
        return access_for_planning(step, connection).package
    except (AccessError, LineError):
        return None
