"""Runs one data filter night after night."""

from tests.lines.engine.support import chain, json_lines, line

KINDS = ("new", "changed", "new_or_changed", "unchanged", "deleted", "all")


def night(bench, rows, *filters, source=None, line_settings=None, variables=None, force=False, **settings):
    """Takes rows through `filters` to a data filter with the key `id`, and a file target for each kind of record."""
    diff = {"id": "diff", "type": "data_filter", "unique": ["id"], **settings}
    document = chain(bench.source(rows, **source or {}), *filters, diff, **line_settings or {})
    targets = [{"id": kind, "type": "file_target", "path": f"{kind}.jsonl"} for kind in KINDS]
    document["components"] += targets
    document["transitions"] += line(targets, [(f"{diff['id']}>{kind}", {"carries": kind}) for kind in KINDS])[
        "transitions"
    ]
    return bench.run(document, variables, force=force)


def carried(result, kind):
    return json_lines(result.files.get(f"{kind}.jsonl", b""))


def counts(result):
    (found,) = result.changes.values()
    return found


def people(count, **changes):
    """Rows with the ids 0, 1, … A change is a value for the first records: `title=("Chief", 3)`."""
    rows = [{"id": str(number), "title": "Clerk"} for number in range(count)]
    for name, (value, first) in changes.items():
        for row in rows[:first]:
            row[name] = value
    return rows
