"""Picks out of whole loads the few records that could bear on one identity or account, in any silo and at any time."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import HOLDERS, SILO, Concept
from ledger.derived.loads import extra_in, united
from ledger.history.owners import Ownership
from ledger.keys import normal_key
from ledger.listing import Row
from ledger.queries.describing import plain_rows
from ledger.rules import MATCHABLE_FIELDS
from lines.engine import columns

Parts = Sequence[tuple[Concept, pa.Table]]


def concerning(
    parts: Parts, earlier_aliases: pa.Table, ownership: Ownership | None, concept: Concept, key: str
) -> list[list[Row]]:
    """The rows of each part."""
    names = _Names(parts, earlier_aliases)

    def keys(concept: Concept, wanted: str, having: str, among: Collection[str]) -> set[str]:
        found = (_having(table, having, among)[f"{wanted}_key"] for kind, table in parts if kind is concept)
        return {key for column in found for key in column.to_pylist() if key}

    subject = {normal_key(key)} if concept is Concept.IDENTITY else set()
    accounts = keys(Concept.ACCOUNT, "id", "identity", names.of(subject, concept)) if subject else {normal_key(key)}
    owners = set()
    if ownership:
        matchable = _matchable_accounts(parts)
        accounts |= ownership.accounts_of(subject, matchable) if subject else set()
        owners = ownership.people_of(accounts, matchable)
    own_groups = keys(Concept.MEMBERSHIP, "group", "member", names.of(accounts, Concept.ACCOUNT))
    holders = names.of(_with_outer_groups(parts, names, accounts | own_groups), *HOLDERS)
    people = (
        subject | keys(Concept.IDENTITY, "manager", "id", subject) | keys(Concept.ACCOUNT, "identity", "id", accounts)
    )
    wanted: dict[Concept, tuple[str, Collection[str]]] = {
        Concept.IDENTITY: ("id", people | owners),
        Concept.ORGANISATION: ("id", keys(Concept.IDENTITY, "organisation", "id", subject)),
        Concept.ACCOUNT: ("id", holders),
        Concept.GROUP: ("id", holders),
        Concept.MEMBERSHIP: ("member", holders),
        Concept.APPLICATION: ("id", ()),
        Concept.PERMISSION: ("id", keys(Concept.RIGHT, "permission", "holder", holders)),
        Concept.RIGHT: ("holder", holders),
    }
    wanted |= {kind: ("id", names.of(among, kind)) for kind, (_, among) in wanted.items() if not kind.is_link}
    found = [plain_rows(_having(table, *wanted[kind])) for kind, table in parts]
    if ownership:
        rows = (row for (kind, _), own in zip(parts, found, strict=True) if kind is Concept.ACCOUNT for row in own)
        ownership.keep_to({(row[SILO], row["id_key"]) for row in rows}, wanted[Concept.IDENTITY][1])
    return found


def _matchable_accounts(parts: Parts) -> pa.Table:
    """Those of all parts, with the attributes that rules can name."""
    whole = united(Concept.ACCOUNT, [table for kind, table in parts if kind is Concept.ACCOUNT])
    names = ["id_key", *MATCHABLE_FIELDS[Concept.ACCOUNT], *filter(extra_in, whole.column_names)]
    return pa.table({name: whole[name].cast(pa.string()) for name in names})


class _Names:
    """Every alias that any record of the parts has had, with that record's id."""

    def __init__(self, parts: Parts, earlier_aliases: pa.Table) -> None:
        found = {kind: [earlier_aliases.filter(pc.field("concept") == kind.value)] for kind in Concept}
        for kind, table in parts:
            if not kind.is_link and table["alias_keys"].null_count < len(table):
                aliases, rows = columns.flatten(table["alias_keys"].combine_chunks())
                found[kind].append(pa.table({"id_key": table["id_key"].cast(pa.string()).take(rows), "key": aliases}))
        self.pairs = {
            kind: pa.concat_tables(table.select(["id_key", "key"]) for table in tables)
            for kind, tables in found.items()
        }

    def of(self, keys: Collection[str], *concepts: Concept) -> set[str]:
        """The keys, with the ids and all the aliases of the records that they may mean."""
        found, pairs = set(keys), pa.concat_tables(self.pairs[concept] for concept in concepts)
        for having, wanted in (("key", "id_key"), ("id_key", "key")):
            found.update(pairs[wanted].filter(pc.is_in(pairs[having], pa.array(found, pa.string()))).to_pylist())
        return found


def _having(table: pa.Table, field: str, keys: Collection[str] | pa.Array) -> pa.Table:
    """Looks only at the distinct keys of a column, of which there are far fewer than rows."""
    among = keys if isinstance(keys, pa.Array) else pa.array(list(keys), pa.string())
    chosen = [pc.is_in(chunk.dictionary, among).take(chunk.indices) for chunk in table[f"{field}_key"].chunks]
    return table.filter(pa.chunked_array(chosen, pa.bool_()))


def _with_outer_groups(parts: Parts, names: _Names, keys: set[str]) -> set[str]:
    aliases = names.pairs[Concept.GROUP]
    known = [chunk.dictionary for kind, table in parts if kind is Concept.GROUP for chunk in table["id_key"].chunks]
    groups = pa.chunked_array([*known, *aliases["key"].chunks], pa.string()).combine_chunks()
    steps = [(aliases["key"], aliases["id_key"]), (aliases["id_key"], aliases["key"])]
    for nested in (_having(table, "member", groups) for kind, table in parts if kind is Concept.MEMBERSHIP):
        steps.append((nested["member_key"].cast(pa.string()), nested["group_key"].cast(pa.string())))
    following = defaultdict(list)
    for starts, ends in steps:
        for start, end in zip(starts.to_pylist(), ends.to_pylist(), strict=True):
            following[start].append(end)
    found, waiting = set(keys), list(keys)
    while waiting:
        new = set(following[waiting.pop()]) - found
        found |= new
        waiting += new
    return found
