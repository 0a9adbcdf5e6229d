"""Views that the apps above the ledger add to it, through `registry.ledger_views`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pyarrow as pa
from django.utils.module_loading import import_string

from collectorweb import registry
from ledger.check_views import CHECK_VIEWS
from ledger.sql_views import VIEWS, View


@dataclass(frozen=True)
class AddedView(View):
    """Its source is SQL, which may read other views, derived tables and its own `tables`. Functions take a `Ledger`."""

    tables: Mapping[str, Callable[[Any], pa.Table]] = field(default_factory=dict)
    """Those that the app makes itself, under names that no other view uses."""
    made_from: tuple[str, ...] = ()
    """The derived tables that making them reads."""
    warnings: Callable[[Any], list[str]] = lambda ledger: []
    """Why it may have fewer rows than it should."""


@cache
def all_views() -> dict[str, View]:
    added = {name: view for path in registry.ledger_views for name, view in import_string(path).items()}
    return VIEWS | CHECK_VIEWS | added


def added_among(names: list[str]) -> list[AddedView]:
    return [view for name in names if isinstance(view := all_views().get(name), AddedView)]
