"""Stores a reference under a record's id, if the same run loads the record and the reference names it by an alias.

A directory names members by their DNs. Kept so, one renamed entry would make all its memberships deleted and new.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import ALIASES, SILO
from ledger.keys import normal_keys
from lines.engine import columns
from lines.engine.batch import Batch


class OwnAliases:
    def __init__(self, records: Iterable[Batch]) -> None:
        """`records` are all those of the run that the reference may mean."""
        ids, places, aliases, owners, count = [], [], [], [], 0
        for batch in records:
            if ALIASES in batch.columns:
                written, rows = columns.flatten(batch[ALIASES])
                aliases.append(_in_silos(batch[SILO].take(rows), written))
                owners.append(rows + count)
            ids.append(batch["id"])
            places.append(_in_silos(batch[SILO], batch["id"]))
            count += len(batch)
        self._ids = _joined(ids)
        self._rows = _sole_holders(_joined(places), _joined(aliases), np.concatenate(owners)) if aliases else {}

    def as_ids(self, silos: pa.Array, keys: pa.Array) -> pa.Array:
        """`silos` are those in which the references look first."""
        rows = columns.map_distinct(_in_silos(silos, keys), lambda found: list(map(self._rows.get, found)), pa.int64())
        return pc.coalesce(self._ids.take(rows), keys)


def _sole_holders(ids: pa.Array, aliases: pa.Array, owners: columns.Rows) -> dict[str, int]:
    """The row of each alias that one record has and that is nobody's id, unless that record shares its id."""
    id_codes, _ = columns.codes(ids)
    has_own_id = np.bincount(id_codes)[id_codes] == 1
    holders = pa.table({"alias": aliases, "owner": owners}).group_by("alias").aggregate([("owner", "min_max")])
    first, last = (part.to_numpy() for part in holders["owner_min_max"].combine_chunks().flatten())
    usable = (first == last) & has_own_id[first] & ~pc.is_in(holders["alias"], ids).to_numpy()
    return dict(zip(holders["alias"].filter(usable).to_pylist(), first[usable].tolist(), strict=True))


def _in_silos(silos: pa.Array, keys: pa.Array) -> pa.Array:
    """One text for each silo and key. The silo's length leads it, so that no two pairs give the same."""
    coded = keys.dictionary_encode()
    length = pc.binary_length(silos).cast(pa.string())
    return pc.binary_join_element_wise(length, silos, normal_keys(coded.dictionary).take(coded.indices), " ")


def _joined(parts: list[pa.Array]) -> pa.Array:
    return pa.chunked_array(parts, pa.string()).combine_chunks()
