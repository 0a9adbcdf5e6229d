"""Makes the derived tables when the ledger changes, and removes those that are no longer wanted."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from ledger.concepts import Concept
from ledger.derived import store
from ledger.derived.loads import load_recipe
from ledger.derived.tables import TABLES
from ledger.reading import Ledger
from lines.engine.errors import LineError
from lines.models import ChangeSet, Snapshot

logger = logging.getLogger(__name__)

KEPT_UNUSED_FOR = timedelta(days=35)
"""Long enough to compare one month's end with the next."""


def prepare_today() -> None:
    """Only saves the first reader's time, so a failure harms no commit."""
    try:
        for recipe in _todays_recipes():
            store.prepare(recipe)
    except LineError as error:
        logger.warning("The ledger could not be made ready for reading: %s", error)


def remove_old(now: datetime) -> None:
    """Nothing that is derived outlives the load that it came from."""
    current = set()
    with suppress(LineError):
        current = {recipe.digest for recipe in _todays_recipes()}
    loads = Snapshot.objects.filter(removed_at=None).values_list("checksum", flat=True)
    changes = ChangeSet.objects.filter(path__in=[Concept.IDENTITY.path, Concept.ACCOUNT.path]).values_list(
        "file", flat=True
    )
    store.remove(now - KEPT_UNUSED_FOR, current, {*loads, *changes})
    prepare_today()  # An upgrade or a restore brings loads, and no commit.


def _todays_recipes() -> list[store.Recipe]:
    ledger = Ledger.at()
    loads = [load_recipe(ledger, move) for move in ledger.loads]
    if not loads:
        return []
    fits = [recipe for recipes in ledger.recipes.owners.saved_fits().values() for recipe in recipes]
    return [*loads, *fits, *(ledger.recipes[name] for name in TABLES)]
