"""What the apps above add to the checks, in their `registration`."""

from pathlib import Path
from typing import NamedTuple


class StoredView(NamedTuple):
    """A view that rests on rows of the database, and not only on loads."""

    version: str
    """A function whose result differs whenever those rows do, so that the checks which read it are evaluated again."""
    cause: str
    """Why a finding may go without a load, as words that follow "because"."""


ADDED_CHECKS: dict[str, Path] = {}
"""By id, the files of built-in checks that cost nothing until their app first asks `install_builtin` for them."""
DOUBTERS: dict[str, str] = {}
"""By a check's id, a function that says which of its findings have only dropped out of sight, and why.

It takes the rows that have gone by their keys, the question that gave them, today's, and the last move of that time.
"""
STORED_VIEWS: dict[str, StoredView] = {}
