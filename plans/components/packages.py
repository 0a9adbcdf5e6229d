"""A connection's settings, for a target that checks its own against them."""

from connections.errors import AccessError
from connections.packages.base import Package
from lines.engine.errors import LineError
from lines.engine.step import Step


def package_of(step: Step, connection: str) -> Package | None:
    """None if the connection cannot be used, which `FulfilTarget.problems` reports."""
    try:
        return step.run.host.connection(connection).package
    except (AccessError, LineError):
        return None
