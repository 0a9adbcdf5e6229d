import numpy as np
import pyarrow as pa
import pytest

from lines.engine import spool as module
from lines.engine.spool import Spool


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(module, "MEMORY_BYTES", 100)
    monkeypatch.setattr(module, "_PIECE_ROWS", 10)


def fill(spool):
    for start in range(0, 700, 7):
        spool.append(pa.record_batch({"n": np.arange(start, start + 7)}))
        assert spool.take(np.array([start + 6, 0]))["n"].to_pylist() == [start + 6, 0]


def test_rows_can_be_read_while_they_go_to_the_disk(tmp_path):
    fill(spool := Spool(tmp_path))
    assert pa.Table.from_batches(spool)["n"].to_pylist() == list(range(700))
    assert len(list(tmp_path.iterdir())) == 1
    spool.close()
    assert not list(tmp_path.iterdir())


def test_a_fault_of_the_disk_stops_the_filling(tmp_path):
    with pytest.raises(FileNotFoundError):
        fill(Spool(tmp_path / "gone"))
