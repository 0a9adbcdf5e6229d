"""The records that leave a line's ending point, as the JSON Lines of `run_line --output`."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lines.engine.batch import Batch
from lines.engine.errors import LineError
from lines.engine.schema import Schema
from lines.engine.zones import Zone


@contextmanager
def output_file(path: Path | None, spill: Path, schema: Schema) -> Iterator[Callable[[Batch], None]]:
    """Takes batches, and writes the file only once all have come."""
    if path is None:
        yield lambda batch: None
        return
    from connections.formats.writers import open_writer
    from lines.components.targets.columns import cells_of

    utc = Zone("UTC")
    staged = spill / "output.jsonl"
    with staged.open("wb") as file:
        writer = open_writer(".jsonl", file, schema.names)

        def write(batch: Batch) -> None:
            for piece in batch.split(10_000):
                cells = [cells_of(piece[name], "", utc) for name in schema.names]
                writer.write(zip(*cells, strict=True) if cells else [()] * len(piece))

        yield write
        writer.close()
    try:
        with staged.open("rb") as source, path.open("wb") as destination:
            shutil.copyfileobj(source, destination)
    except OSError as error:
        raise LineError(f"{path} cannot be written: {error.strerror}. Give --output another file.") from None
