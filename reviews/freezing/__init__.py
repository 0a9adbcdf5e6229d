"""Works out a round's tables from a day of the ledger. Nothing here stores anything."""

from dataclasses import dataclass, replace

import pyarrow as pa

from collectorweb.declarations.wording import listed
from ledger.concepts import Concept
from ledger.reading import Ledger
from ledger.trust import doubts
from reviews.declaration import CampaignDefinition
from reviews.freezing.assigning import assign
from reviews.freezing.folding import in_questions
from reviews.freezing.past import with_the_past
from reviews.freezing.records import accounts_of, people_of, things_of, with_direct_access
from reviews.freezing.scope import access_in_scope
from reviews.freezing.weighing import with_reasons
from reviews.models import Reviewer, Round
from reviews.tables import Columns, Records, Tables


@dataclass(frozen=True)
class Frozen:
    tables: Tables
    reviewers: list[Reviewer]
    warnings: list[str]


def freeze(ledger: Ledger, definition: CampaignDefinition, previous: Round | None) -> Frozen:
    """Raises `Refused` if the definition names what the ledger lacks, and what a `Ledger` or a query raises."""
    ledger.require_known()
    people, things = people_of(ledger), things_of(ledger)
    accounts = accounts_of(ledger, people)
    items, of_query = access_in_scope(ledger, definition, people, accounts, things)
    accounts = with_direct_access(ledger, accounts, items)
    tables = Tables(Records(people), Records(accounts), Records(things), Columns(items))

    def with_items(items: pa.Table) -> Tables:
        return replace(tables, items=Columns(items))

    items, of_the_past = with_the_past(ledger, previous, tables)
    items = with_reasons(ledger, with_items(items))
    reviewers, numbers, detours = assign(definition, with_items(items))
    items = items.append_column("reviewer", pa.array(numbers)).append_column("detour", pa.array(detours))
    items = in_questions(ledger, with_items(items), by_application=definition.decided_by == "owner")
    warnings = [*_warnings(ledger, definition), *of_query, *of_the_past]
    return Frozen(with_items(items), reviewers, list(dict.fromkeys(warnings)))


def _warnings(ledger: Ledger, definition: CampaignDefinition) -> list[str]:
    found = [doubt.message for doubt in doubts(ledger, set(Concept))]
    needed = {
        Concept.IDENTITY: ("manager", "mail", "organisation", "end", "active"),
        Concept.ACCOUNT: ("identity", "disabled"),
    }
    if hidden := [name for concept, names in needed.items() for name in names if ledger.hiding.hides(concept, name)]:
        found.append(f"It does without what is sensitive, so the wrong people may be asked: {listed(hidden)}.")
    if definition.only_privileged:
        found += ledger.view_warnings(["privileged"])
    sql = "SELECT count(*) AS links FROM links WHERE child IS NULL OR parent IS NULL"
    if unknown := ledger.select(sql)["links"][0].as_py():
        found.append(f"It leaves out memberships and rights that name something which the ledger lacks: {unknown:,}.")
    return found
