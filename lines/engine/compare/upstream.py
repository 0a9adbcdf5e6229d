"""What can have happened to the records between the line's source and a comparison."""

from lines.engine.checks import ATTRIBUTE_KINDS
from lines.engine.schema import Schema
from lines.engine.step import Step


def is_fed_directly(step: Step) -> bool:
    """Whether its records are all that a source read from files or a table, with nothing in between."""
    line = step.line.definition
    ways = (way for way in line.transitions if way.to == step.component.id)
    return _schema_as_read(step) is not None and all(way.origin == line.start and not way.condition for way in ways)


def set_only_by_the_source(step: Step) -> frozenset[str]:
    """The source's attributes that no filter names. A script or a called line could set any."""
    line, read = step.line.definition, _schema_as_read(step)
    if read is None:
        return frozenset()
    if is_fed_directly(step):
        return frozenset(read.names)
    filters = [item for item in line.components if item.family == "filter" and not item.keeps_base]
    if line.script or any(item.calls_lines for item in filters):
        return frozenset()
    named = {setting.text for item in filters for setting in item.settings() if setting.kind in ATTRIBUTE_KINDS}
    return frozenset(read.names) - named


def _schema_as_read(step: Step) -> Schema | None:
    """What the line's start gives, if that is simply what it reads from files or a table."""
    start = step.line.definition.by_id[step.line.definition.start]
    is_plain = (start.reads_files or start.uses_tables) and not getattr(start, "query", "")
    return step.run.tallies[step.line.prefix + start.id].schema if is_plain else None
