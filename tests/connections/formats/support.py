"""What a reader gives, as plain values."""

from connections.formats.records import BadRecord


def records(reader):
    found = []
    for rows in reader:
        if isinstance(rows, BadRecord):
            found.append(rows)
        else:
            columns = {name: cells.to_pylist() for name, cells in rows.columns.items()}
            for index in range(len(rows.numbers)):
                found.append({name: cells[index] for name, cells in columns.items() if cells[index] is not None})
    return found


def numbers(reader):
    return [number for rows in reader for number in rows.numbers.to_pylist()]
