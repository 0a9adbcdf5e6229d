"""Records as frames of a kept content: a JSON heading, and then columns in Arrow's stream format."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from connections.formats.records import BadRecord, Rows, Unreadable
from lines.components.sources.attributes import Piece
from lines.engine import columns
from lines.engine.batch import ORDER, POSITION, Batch
from lines.engine.events import Places

Heading = dict[str, Any]
_LENGTH_BYTES = 8


def frame_of(heading: Heading, arrays: Sequence[pa.Array] = ()) -> pa.Buffer:
    text = json.dumps(heading).encode()
    text += b" " * (-len(text) % 8)  # Arrow reads aligned columns without a copy.
    sink = pa.BufferOutputStream()
    sink.write(len(text).to_bytes(_LENGTH_BYTES, "little") + text)
    rows = pa.record_batch(list(arrays), names=[str(number) for number in range(len(arrays))])
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write_batch(rows)
    return sink.getvalue()


def opened(frame: pa.Buffer) -> tuple[Heading, list[pa.Array]]:
    end = _LENGTH_BYTES + int.from_bytes(frame[:_LENGTH_BYTES].to_pybytes(), "little")
    heading = json.loads(frame[_LENGTH_BYTES:end].to_pybytes())
    return heading, pa.ipc.open_stream(frame[end:]).read_next_batch().columns


def frame_of_rows(found: Rows | BadRecord) -> pa.Buffer:
    if isinstance(found, BadRecord):
        return frame_of({"bad": [found.number, found.reason]})
    heading = {"names": list(found.columns), **_remarks(found)}
    return frame_of(heading, [found.numbers, *found.columns.values(), *found.native.values()])


def rows_in(frame: pa.Buffer) -> Rows | BadRecord:
    heading, arrays = opened(frame)
    if "bad" in heading:
        return BadRecord(*heading["bad"])
    numbers = arrays.pop(0)
    return Rows(_take(heading["names"], arrays), numbers, *_remarks_in(heading, arrays))


def frame_of_piece(piece: Piece, places: Places, **more: Any) -> pa.Buffer:
    """Positions are stored in words, as their numbers mean something only in the run that gave them."""
    batch = piece.batch
    hidden = {name: column for name, column in batch.hidden.items() if name not in (POSITION, ORDER)}
    place, number = places.unpack(batch.hidden[POSITION]).values()
    heading = {"names": list(batch.columns), "hidden": list(hidden), **_remarks(piece), **more}
    return frame_of(heading, [place, number, *batch.columns.values(), *hidden.values(), *piece.native.values()])


def piece_in(frame: pa.Buffer, places: Places) -> tuple[Piece, Heading]:
    heading, (place, number, *arrays) = opened(frame)
    values, hidden = _take(heading["names"], arrays), _take(heading["hidden"], arrays)
    batch = Batch(values, {POSITION: positions_of(place, number, places), **hidden})
    return Piece(batch, *_remarks_in(heading, arrays)), heading


def positions_of(place: pa.Array, number: pa.Array, places: Places) -> pa.Array:
    encoded = place.dictionary_encode()
    starts = [places.positions(name, [0])[0].as_py() for name in encoded.dictionary.to_pylist()]
    packed = np.array(starts or [0], np.int64)[columns.numbers(encoded.indices)] + columns.numbers(number)
    return pa.array(packed, mask=columns.absent(number))


def _remarks(found: Rows | Piece) -> Heading:
    unreadable = {name: _pairs(reasons) for name, reasons in found.unreadable.items()}
    return {"short": _pairs(found.short), "native": list(found.native), "unreadable": unreadable}


def _remarks_in(heading: Heading, arrays: list[pa.Array]) -> tuple[dict[int, str], dict[str, pa.Array], Unreadable]:
    unreadable = {name: dict(reasons) for name, reasons in heading["unreadable"].items()}
    return dict(heading["short"]), _take(heading["native"], arrays), unreadable


def _pairs(by_row: Mapping[int, str]) -> list[tuple[int, str]]:
    return [(int(row), text) for row, text in by_row.items()]


def _take(names: list[str], arrays: list[pa.Array]) -> dict[str, pa.Array]:
    """Takes an array for each name from the front of the list."""
    return {name: arrays.pop(0) for name in names}
