"""A history's entries are the differences between the pictures of one version and the next."""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from collectorweb.sensitive.names import HIDDEN
from ledger.concepts import Concept
from ledger.history.pictures import Picture, pictures
from ledger.history.versions import Version, Versions
from ledger.keys import normal_key
from ledger.listing import Listing, Row
from ledger.models import OwnerEntry
from ledger.origins import cause_of, origin_of
from ledger.reading import Ledger
from lines.models import Commit

WITH_HISTORY = (Concept.IDENTITY, Concept.ACCOUNT)
NAMES = ["at", "record", "change", "field", "before", "after", "path", "cause", "line", "source"]
_UNTOLD = ("silo", "id", "last_login")
"""The last login would bury everything else."""

_BEHIND = {"group": (Concept.MEMBERSHIP,), "permission": (Concept.RIGHT, Concept.MEMBERSHIP)}


class History(Listing):
    earlier: Commit | None = None
    """If the list stops short, `Ledger.after` this commit has the history that comes before."""


def history(ledger: Ledger, concept: Concept, silo: str, key: str, search: str = "") -> History:
    """The newest change first. The record need not be in the ledger any more."""
    ledger.used |= set(Concept) - {Concept.APPLICATION}
    versions = Versions(ledger, concept, key)
    contents, steps = [versions.contents()], []
    for version in versions.step_back():
        steps.append(version)
        contents.append(versions.contents())
    had_before = concept is Concept.IDENTITY and _had(versions.earlier, silo, key)
    painted = pictures(contents, (concept.value, silo, normal_key(key)), had_before, versions.ownership)
    rows = [
        dict.fromkeys(NAMES) | _cause(version, change) | change
        for version, after, before in zip(steps, painted, painted[1:], strict=False)
        for change in (*_changes(before, after), *_hidden_changes(version, after))
    ]
    rows = [row for row in rows if search.strip().casefold() in _words(row).casefold()]
    found = History(NAMES, len(rows), lambda start, stop: rows[start:stop], ["record"], "source")
    found.earlier = versions.earlier
    if versions.earlier:
        found.warnings = [f"This history stops at {timezone.localtime(versions.earlier.at):%Y-%m-%d %H:%M}."]
    return found


def _had(commit: Commit | None, silo: str, key: str) -> bool:
    """Whether it was a former identity by then."""
    sql = "FROM former_identities WHERE silo = $silo AND id_key = $key"
    return commit is not None and len(Ledger.after(commit).select(sql, silo=silo, key=normal_key(key))) > 0


def _changes(before: Picture, after: Picture) -> Iterator[Row]:
    for name, (record, fields) in after.records.items():
        if name not in before.records:
            yield {"record": record, "change": "linked" if name in before.present else "added"}
            continue
        earlier = before.records[name][1]
        for attribute in fields | earlier:
            old, new = earlier.get(attribute), fields.get(attribute)
            if attribute not in _UNTOLD and _comparable(old) != _comparable(new):
                yield {"record": record, "change": "changed", "field": attribute, "before": old, "after": new}
    for name, (record, _) in before.records.items():
        if name not in after.records:
            yield {"record": record, "change": "unlinked" if name in after.present else "removed"}
    for change, side, having, lacking in (("gained", "after", after, before), ("lost", "before", before, after)):
        for (account, thing), path in sorted(having.held.items(), key=lambda item: (item[0][0], len(item[1]), item[0])):
            if (account, thing) not in lacking.held:
                record = (after.records.get(account) or before.records[account])[0]
                yield {"record": record, "change": change, "field": thing[0], side: path[-1], "path": path}


def _hidden_changes(version: Version | OwnerEntry, after: Picture) -> Iterator[Row]:
    for name, attribute in version.hidden_changes() if isinstance(version, Version) else ():
        if name in after.records and attribute not in _UNTOLD:
            record = after.records[name][0]
            yield {"record": record, "change": "changed", "field": attribute, "before": HIDDEN, "after": HIDDEN}


def _cause(version: Version | OwnerEntry, change: Row) -> Row:
    """The source is the comparison, of those that touched the records, in which the change is likeliest to show."""
    if isinstance(version, OwnerEntry):
        cause = f"{'matching rules saved' if version.rules else 'decision'} by {version.author_name}"
        return {"at": version.at, "cause": cause, "line": "", "reason": version.reason}
    concepts = _BEHIND.get(change["field"], ()) if "path" in change else (Concept(change["record"]["concept"]),)
    found = next((version.touched[concept] for concept in (*concepts, *Concept) if concept in version.touched), None)
    return cause_of(version.commit) | {"source": found and origin_of(found)}


def _comparable(value: Any) -> Any:
    return normal_key(value["id"]) if isinstance(value, dict) else value


def _words(row: Row) -> str:
    values = [row[name] for name in NAMES if name not in ("path", "source")] + (row["path"] or [])
    return "\n".join(value["name"] if isinstance(value, dict) else str(value or "") for value in values)
