"""A workbook compared with the night before, as a script: `python -m benchmarks.workbooks_by_hand FILE`."""

import json
import sys
from pathlib import Path

import duckdb
import fastexcel


def compare(export: str, before: Path, after: Path) -> dict[str, int]:
    sheet = fastexcel.read_excel(export).load_sheet(0, eager=True)
    duckdb.register("staff", sheet)
    duckdb.table("staff").write_parquet(str(after))
    if not before.exists():
        return {}
    duckdb.sql(
        f"""SELECT if(old.number IS NULL, 'new', if(staff.number IS NULL, 'deleted', 'changed')) AS kind, staff, old
        FROM staff FULL JOIN '{before}' AS old ON staff.number = old.number
        WHERE staff IS DISTINCT FROM old"""
    ).write_parquet("report.parquet")
    return dict(duckdb.sql("SELECT kind, count() FROM 'report.parquet' GROUP BY ALL").fetchall())


if __name__ == "__main__":
    base = Path("home/by_hand.parquet")
    counts = compare(sys.argv[1], base, base.with_suffix(".next"))
    base.with_suffix(".next").replace(base)
    print(json.dumps({"changes": {"compare": counts}}))
