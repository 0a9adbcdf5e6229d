"""Keeps a line from reading what is hidden from the person who wrote it."""

from collectorweb.sensitive.names import ASK_FOR_THE_RIGHT, hidden_marks, is_among
from lines.engine.errors import LineError
from lines.engine.schema import Schema


def require_no_hidden_column(schema: Schema, label: str) -> None:
    """`schema` is that of an input, before the line has renamed or computed anything."""
    if (marks := hidden_marks()) and (hidden := [name for name in schema.names if is_among(name, marks)]):
        raise LineError(
            f'{label} has the sensitive attribute "{hidden[0]}", so only those who may see it can try or publish this '
            f"line. {ASK_FOR_THE_RIGHT} Or have someone who has it take the line over."
        )
