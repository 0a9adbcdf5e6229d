"""Makes the derived tables when the ledger changes, and removes those that are no longer wanted."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import Event

from ledger.concepts import LINKS, LOAD_PATHS, Concept
from ledger.derived import store
from ledger.derived.loads import load_recipe
from ledger.derived.recipes import concepts_behind
from ledger.derived.tables import TABLES
from ledger.reading import Ledger
from lines.engine.errors import LineError
from lines.models import ChangeSet, Snapshot

logger = logging.getLogger(__name__)

KEPT_UNUSED_FOR = timedelta(days=35)
"""Long enough to compare one month's end with the next."""
_THREADS = 2
"""Each table on the way from the links to `access` needs the one before it, or the one before that."""


def prepare_today() -> None:
    with preparing_today():
        pass


@contextmanager
def preparing_today() -> Iterator[None]:
    """Only saves the first reader's time, so a failure harms no commit.

    The tables of memberships and rights take longest, and need no database. They are made while the caller goes on.
    """
    of_links, others = list[store.Recipe](), list[store.Recipe]()
    with _giving_up(Event()):
        of_links, others = _todays_recipes()
    with ThreadPoolExecutor(_THREADS) as threads:
        links_failed, others_failed = Event(), Event()
        preparing = [threads.submit(_prepare, recipe, links_failed) for recipe in of_links]
        for recipe in others:
            _prepare(recipe, others_failed)
        yield
        for each in preparing:
            each.result()


def _prepare(recipe: store.Recipe, failed: Event) -> None:
    """After a failure, the tables that follow would only meet it again."""
    if not failed.is_set():
        with _giving_up(failed):
            store.prepare(recipe)


@contextmanager
def _giving_up(failed: Event) -> Iterator[None]:
    try:
        yield
    except LineError as error:
        failed.set()
        logger.warning("The ledger could not be made ready for reading: %s", error)


def remove_old(now: datetime) -> None:
    """Nothing that is derived outlives the load that it came from."""
    current = set()
    with suppress(LineError):
        current = {recipe.digest for recipes in _todays_recipes() for recipe in recipes}
    loads = Snapshot.objects.filter(removed_at=None).values_list("checksum", flat=True)
    changes = ChangeSet.objects.filter(path__in=[Concept.IDENTITY.path, Concept.ACCOUNT.path]).values_list(
        "file", flat=True
    )
    store.remove(now - KEPT_UNUSED_FOR, current, {*loads, *changes})
    prepare_today()  # An upgrade or a restore brings loads, and no commit.


def _todays_recipes() -> tuple[list[store.Recipe], list[store.Recipe]]:
    """Those that rest on links, and the others."""
    ledger = Ledger.at()
    if not ledger.loads:
        return [], []
    found = [({LOAD_PATHS[move.path]}, load_recipe(ledger, move)) for move in ledger.loads]
    found += [(set(), recipe) for recipes in ledger.recipes.owners.saved_fits().values() for recipe in recipes]
    found += [(set(concepts_behind(name)), ledger.recipes[name]) for name in TABLES]
    of_links = [recipe for concepts, recipe in found if concepts.intersection(LINKS)]
    return of_links, [recipe for concepts, recipe in found if concepts.isdisjoint(LINKS)]
