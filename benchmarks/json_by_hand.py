"""Compares a JSON export with the last one in DuckDB: `python -m benchmarks.json_by_hand FILE`, in its folder."""

import json
import sys
from pathlib import Path

import duckdb

NAMES = ["number", "given", "family", "mail", "team", "job", "started", "contract"]


def compare(export: str, before: Path, after: Path) -> dict[str, int]:
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(f"CREATE TABLE staff AS FROM read_json('{export}', columns = {dict.fromkeys(NAMES, 'VARCHAR')})")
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
    base = Path("home/duckdb.parquet")
    counts = compare(sys.argv[1], base, base.with_suffix(".next"))
    base.with_suffix(".next").replace(base)
    print(json.dumps({"changes": {"compare": counts}}))
