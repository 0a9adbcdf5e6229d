"""The nightly job as a script: `python -m benchmarks.by_hand duckdb|pandas FILE`, in the folder of its files."""

import json
import sys
from pathlib import Path

COMPARED = ["login", "mail", "team_label", "job", "started_on", "contract"]


def with_duckdb(export: str, before: Path, after: Path) -> dict[str, int]:
    import duckdb

    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(
        """CREATE TABLE staff AS
        SELECT number, mail, job, lower(given || '.' || family) AS login, label AS team_label,
            strptime(started, '%d/%m/%Y') AS started_on, ifnull(contract, 'unknown') AS contract
        FROM read_csv(?, all_varchar = true) LEFT JOIN 'teams.csv' ON team = key""",
        [export],
    )
    duckdb.sql(
        """WITH twice AS (SELECT number FROM staff GROUP BY ALL HAVING count() > 1)
        FROM staff WHERE mail IS NULL OR number !~ '[0-9]{8}' OR number IN (FROM twice)"""
    ).write_parquet("faults.parquet")
    duckdb.table("staff").write_parquet(str(after))
    if not before.exists():
        return {}
    now, then = (", ".join(f"{side}.{name}" for name in COMPARED) for side in ("staff", "old"))
    duckdb.sql(
        f"""SELECT if(old.number IS NULL, 'new', if(staff.number IS NULL, 'deleted', 'changed')) AS kind, staff, old
        FROM staff FULL JOIN '{before}' AS old ON staff.number = old.number
        WHERE ({now}) IS DISTINCT FROM ({then})"""
    ).write_parquet("report.parquet")
    return dict(duckdb.sql("SELECT kind, count() FROM 'report.parquet' GROUP BY ALL").fetchall())


def with_pandas(export: str, before: Path, after: Path) -> dict[str, int]:
    import pandas as pd

    staff = pd.read_csv(export, dtype=str, na_filter=False)
    staff = staff.assign(
        login=staff["given"].str.cat(staff["family"], sep=".").str.lower(),
        team_label=staff["team"].map(pd.read_csv("teams.csv", index_col="key")["label"]),
        started_on=pd.to_datetime(staff["started"], format="%d/%m/%Y"),
        contract=staff["contract"].where(staff["contract"] != "", "unknown"),
    )
    numbers = staff["number"]
    staff[staff["mail"].eq("") | ~numbers.str.fullmatch("[0-9]{8}") | numbers.duplicated()].to_parquet("faults.parquet")
    now = staff.set_index("number")[COMPARED]
    now.to_parquet(after)
    if not before.exists():
        return {}
    now, then = now.align(pd.read_parquet(before))
    report = pd.concat([now, then.add_suffix("_before")], axis=1)[now.ne(then).any(axis=1)]
    report.to_parquet("report.parquet")
    new, deleted = int(report["login_before"].isna().sum()), int(report["login"].isna().sum())
    return {"new": new, "changed": len(report) - new - deleted, "deleted": deleted}


if __name__ == "__main__":
    library, export = sys.argv[1:]
    job = with_duckdb if library == "duckdb" else with_pandas
    base = Path(f"home/{library}.parquet")
    counts = job(export, base, base.with_suffix(".next"))
    base.with_suffix(".next").replace(base)
    print(json.dumps({"changes": {"compare": counts}}))
