"""The loads themselves. These answers come from the log, and so need no DuckDB."""

from django.db.models import Q

from ledger.concepts import LOAD_PATHS, Concept
from ledger.days import loaded_at, snapshot_of
from ledger.derived.loads import silo_counts
from ledger.listing import Listing, Row
from ledger.origins import cause_of, origin_of, with_reviews
from ledger.reading import Ledger
from lines.models import ChangeSet, Commit, Move


def silos(ledger: Ledger, search: str = "") -> Listing:
    """A row for each silo and each line and scope that loads it. It is as fresh as the oldest of those loads."""
    counts = [concept.plural for concept in Concept]
    found: dict[tuple[str, str, str], Row] = {}
    ledger.used |= set(Concept)
    for load in sorted(ledger.loads, key=lambda load: load.commit.at):
        commit, concept, snapshot = load.commit, LOAD_PATHS[load.path], snapshot_of(load)
        loaded = loaded_at(load)
        for silo, count in silo_counts(concept, snapshot).items():
            head = {"silo": silo, "line": commit.line_id, "scope": commit.scope or None, **dict.fromkeys(counts)}
            row = found.setdefault((silo, commit.line_id, commit.scope), {**head, "loaded_at": loaded})
            row[concept.plural], row["loaded_at"] = count, min(loaded, row["loaded_at"])
    rows = [found[key] for key in sorted(found) if search.strip().casefold() in " ".join(key).casefold()]
    return Listing.of(["silo", "line", "scope", *counts, "loaded_at"], rows)


def log(ledger: Ledger, search: str = "") -> Listing:
    """Every move of a load, the newest first."""
    moves, wanted = ledger.log.order_by("-commit__at", "-pk"), search.strip().replace("\0", "")
    if wanted:
        moves = moves.filter(
            Q(commit__line__id__icontains=wanted)
            | Q(commit__scope__icontains=wanted)
            | Q(commit__reason__icontains=wanted)
            | Q(commit__author__username__icontains=wanted)
            | Q(commit__run__sign_off__author__username__icontains=wanted, commit__kind=Commit.Kind.RUN)
            | Q(commit__kind__iexact=wanted)
            | Q(path__iexact=f"ledger/{wanted}")
        )
    names = ["at", "line", "scope", "concept", "cause", "reason", "records", "new", "changed", "deleted", "source"]

    numbers = list(moves.values_list("pk", flat=True))

    def fetch(start: int, stop: int) -> list[Row]:
        chosen = numbers[start:stop]
        found = Move.objects.select_related("commit__author", "snapshot").in_bulk(chosen)
        runs = {move.commit.run_id for move in found.values() if move.commit.kind == Commit.Kind.RUN}
        compared = {(item.run_id, item.path): item for item in with_reviews(ChangeSet.objects.filter(run__in=runs))}
        rows = []
        for move in map(found.__getitem__, chosen):
            commit = move.commit
            row: Row = dict.fromkeys(names) | cause_of(commit) | {"scope": commit.scope or None}
            row["reason"] = commit.reason or None
            row |= {"concept": LOAD_PATHS[move.path].value, "records": move.snapshot.records if move.snapshot else 0}
            if commit.kind == Commit.Kind.RUN and (item := compared.get((commit.run_id or 0, move.path))):
                row |= {"new": item.new, "changed": item.changed, "deleted": item.deleted, "source": origin_of(item)}
            rows.append(row)
        return rows

    return Listing(names, len(numbers), fetch, origin="source")


def silo_names(ledger: Ledger, *concepts: Concept) -> list[str]:
    """The silos that have any record of these concepts."""
    loads = [(concept, snapshot_of(move)) for concept in concepts for move in ledger.loads_of(concept)]
    return sorted({silo for concept, snapshot in loads for silo in silo_counts(concept, snapshot)})
