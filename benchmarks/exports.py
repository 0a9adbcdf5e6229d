"""The made-up HR export in other formats."""

import json
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import xlsxwriter

from benchmarks.staff import COLUMNS, employee


def _records(count: int) -> Iterator[dict[str, str]]:
    return (dict(zip(COLUMNS, employee(number), strict=True)) for number in range(count))


def _dn(number: int) -> str:
    return f"uid=e{number},ou=people,dc=example,dc=com"


def write_ldif(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(_records(count)):
            values = "".join(f"{name}: {value}\n" for name, value in record.items() if value)
            file.write(f"dn: {_dn(number)}\nobjectClass: top\nobjectClass: person\n{values}\n")


def write_one_group(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("dn: cn=everyone,dc=example,dc=com\nnumber: 1\n")
        file.writelines(f"member: {_dn(number)}\n" for number in range(count))


def write_workbook(path: Path, count: int) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, COLUMNS)
        for number in range(count):
            sheet.write_row(number + 1, 0, employee(number))


def write_xml(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("<staff>\n")
        for record in _records(count):
            file.write(f"<employee>{''.join(f'<{n}>{escape(v)}</{n}>' for n, v in record.items())}</employee>\n")
        file.write("</staff>\n")


def write_json(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{',' if at else '['}{json.dumps(record)}\n" for at, record in enumerate(_records(count)))
        file.write("]\n")
