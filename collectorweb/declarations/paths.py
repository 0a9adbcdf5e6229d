"""Where a setting stands. Errors name that, and need not import pydantic to do so."""

Path = tuple[str | int, ...]
"""The way to a setting: field names, and indexes from 0."""


def describe(path: Path) -> str:
    """A setting's place for people: `actions #2, value`."""
    return "".join(f" #{part + 1}" if isinstance(part, int) else f", {part}" for part in path).lstrip(", ")
