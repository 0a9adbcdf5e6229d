"""The two jobs on PostgreSQL that ours are held against, by hand.

    python -m benchmarks.postgresql_by_hand read URL PSQL [FILE]
    python -m benchmarks.postgresql_by_hand upsert URL PSQL

The rows leave the server through `psql`, since the Python driver spends longer on each than the server does.
"""

import subprocess
import sys

COLUMNS = ["id", "name", "site", "team", "last_day", "pay"]
MERGE = """
    MERGE INTO by_hand t USING staged s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET name = s.name, site = s.site, team = s.team, last_day = s.last_day, pay = s.pay
    WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.name, s.site, s.team, s.last_day, s.pay)
"""


def read(url: str, psql: str, saved: str = "") -> None:
    """COPY into an Arrow table of exact text. It is saved only to be checked."""
    with subprocess.Popen([psql, url, "-Xc", "COPY staff TO STDOUT (FORMAT csv)"], stdout=subprocess.PIPE) as copy:
        from pyarrow import csv

        texts = csv.ConvertOptions(column_types=dict.fromkeys(COLUMNS, "string"))
        table = csv.read_csv(copy.stdout, csv.ReadOptions(column_names=COLUMNS), convert_options=texts)
    if copy.returncode:
        raise SystemExit(copy.returncode)
    if saved:
        csv.write_csv(table, saved, csv.WriteOptions(quoting_style="none", quoting_header="none"))


def upsert(url: str, psql: str) -> None:
    """COPY out of one session into another's temporary table, and one merge."""
    steps = ["CREATE TEMPORARY TABLE staged (LIKE by_hand)", "COPY staged FROM STDIN", "ANALYZE staged (id)", MERGE]
    with subprocess.Popen([psql, url, "-Xc", "COPY staff TO STDOUT"], stdout=subprocess.PIPE) as copy:
        subprocess.run([psql, url, "-Xq1", *(f"--command={step}" for step in steps)], stdin=copy.stdout, check=True)
    if copy.returncode:
        raise SystemExit(copy.returncode)


if __name__ == "__main__":
    (read if sys.argv[1] == "read" else upsert)(*sys.argv[2:])
