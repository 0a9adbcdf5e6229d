"""Inputs that version 0.1.0 read otherwise than today's. The bases beside this file are those that it stored for them.

To add one, run this file with a checkout of 0.1.0 as the working folder and as `PYTHONPATH`.
"""

import io
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

import xlsxwriter

HERE = Path(__file__).parent


def workbook(*cells, merge=None):
    """Each cell is its address, its value and its number format."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["id", "code", "dept"])
        if merge:
            sheet.merge_range(*merge)
        for address, value, number_format in cells:
            if value == "#N/A":
                sheet.write_formula(address, "=NA()", None, value)
            else:
                sheet.write(address, value, book.add_format({"num_format": number_format}))
    return content.getvalue()


_ROLES = '[{"app": "pay", "level": "read"}, {"app": "wiki", "level": "admin"}]'
_INNER = '[{"app": "pay", "rights": ["r", "w"], "sites": ["Lyon", "Nice"]}]'
INPUTS = {
    "plain.csv": "id,dept\n1,Ops\n2,Law\n",
    "formulas.csv": 'id,code,dept\n="001",="0042",Ops\n="002",7,Law\n',
    "hexadecimal.csv": "id,objectClass,sn,dept\n1,user,X'42c3a972617264',Ops\n2,user,Oak,Law\n",
    "type-names.csv": "id,groups,dept\n1,System.Object[],Ops\n2,vpn,Law\n",
    "joined.csv": "id,dept\n--,----\n1,Ops\nid,dept\n2,Law\n",
    "spaced-heading.csv": "id,cost\u00a0centre,dept\n1,7,Ops\n2,8,Law\n",
    "laps.ldif": "dn: CN=a,DC=x\nid: 1\nmsLAPS-Password: made-up\ndept: Ops\n\ndn: CN=b,DC=x\nid: 2\ndept: Law\n",
    "roles.json": f'[{{"id": 1, "dept": "Ops", "roles": {_ROLES}}}, {{"id": 2, "dept": "Law"}}]',
    "inner-lists.json": f'[{{"id": 1, "dept": "Ops", "roles": {_INNER}}}, {{"id": 2, "dept": "Law"}}]',
    "numbers.xlsx": workbook(
        *[("A2", 1, "00000"), ("B2", 0.1 + 0.2, "General"), ("C2", "Ops", "@")],
        *[("A3", 2, "00000"), ("B3", 42, "0000"), ("C3", "Law", "@")],
    ),
    "errors.xlsx": workbook(("A2", 1, "0"), ("B2", "#N/A", ""), ("C2", "Ops", "@"), ("A3", 2, "0"), ("C3", "Law", "@")),
    "merged.xlsx": workbook(("A2", 1, "0"), ("A3", 2, "0"), merge=("C2:C3", "Ops")),
}


def run(bench, name, content, *filters, **settings):
    bench.write(name, content)
    kind = name.rpartition(".")[2].replace("xlsx", "excel")
    source = {"id": "in", "type": f"{kind}_source", "path": name}
    diff = {"id": "diff", "type": "data_filter", "unique": ["id"], **settings}
    components = [source, *({"id": each["type"], **each} for each in filters), diff]
    transitions = [{"from": one["id"], "to": other["id"]} for one, other in pairwise(components)]
    return bench.run({"format": 1, "id": "test", "start": "in", "components": components, "transitions": transitions})


if __name__ == "__main__":
    from tests.engine.support import Bench

    for name in (name for name in INPUTS if not (HERE / f"{name}.parquet").exists()):
        with tempfile.TemporaryDirectory() as folder:
            (found,) = run(Bench(Path(folder)), name, INPUTS[name]).context.change_sets
            shutil.copy(found.next_base.path, HERE / f"{name}.parquet")
