"""Times the second night of a line that compares a workbook, beside the same by hand with calamine and DuckDB."""

import shutil
import statistics
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter
import yaml

from benchmarks import staff
from benchmarks.processes import Measured, measure, product

FORMS = {"inline": "Text inside the cells", "excel": "As Excel saves it"}
LINE = {
    "format": 1,
    "id": "workbook",
    "start": "read",
    "variables": {"export": ""},
    "components": [
        {"id": "read", "type": "excel_source", "path": "{config.export}"},
        {"id": "compare", "type": "data_filter", "unique": ["number"]},
    ],
    "transitions": [{"from": "read", "to": "compare"}],
}


def write_workbook(folder: Path, form: str, night: int, count: int) -> None:
    """Excel's form has shared strings, numbers with leading zeros, real dates, and styled cells that are empty."""
    rows = map(staff.employee, range(count)) if night == 1 else staff.second_night(count)
    with xlsxwriter.Workbook(folder / f"{form}{night}.xlsx", {"constant_memory": form == "inline"}) as workbook:
        sheet = workbook.add_worksheet()
        code, date, text = map(workbook.add_format, [{"num_format": "0" * 8}, {"num_format": 14}, {"border": 1}])
        sheet.write_row(0, 0, staff.COLUMNS)
        for at, row in enumerate(rows, 1):
            if form == "inline":
                sheet.write_row(at, 0, row)
                continue
            day, month, year = map(int, row[6].split("/"))
            sheet.write_number(at, 0, int(row[0]), code)
            sheet.write_row(at, 1, row[1:6], text)
            sheet.write_datetime(at, 6, datetime(year, month, day), date)
            sheet.write(at, 7, row[7], text)


def night(folder: Path, export: str) -> tuple[Measured, Measured]:
    line = product(folder, "run_line", "line.yaml", "--json", "--set", f"export={export}")
    return line, measure(folder, "-m", "benchmarks.workbooks_by_hand", export)


def race(folder: Path, form: str, records: int, rounds: int) -> list[tuple[Measured, Measured]]:
    night(folder, f"{form}1.xlsx")
    after_first = (folder / "home").rename(folder / f"after-{form}1")
    taken = []
    for _ in range(rounds):
        shutil.copytree(after_first, folder / "home")
        taken.append(night(folder, f"{form}2.xlsx"))
        for counts in (result.summary["changes"]["compare"] for result in taken[-1]):
            if any(counts.get(kind, 0) != right for kind, right in staff.expected_changes(records).items()):
                raise SystemExit(f"The counts are wrong: {counts}")
        shutil.rmtree(folder / "home")
    return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "line.yaml").write_text(yaml.safe_dump(LINE))
        # In other processes, as the peak memory of a measured one starts at ours.
        with ProcessPoolExecutor() as pool:
            jobs = [pool.submit(write_workbook, folder, form, at, options.records) for form in FORMS for at in (1, 2)]
        for job in jobs:
            job.result()
        print(f"| {options.records:,} records | Seconds | MB | By hand, seconds | MB | Against that |")
        for form, label in FORMS.items():
            sides = list(zip(*race(folder, form, options.records, options.rounds), strict=True))
            seconds = [statistics.median(result.seconds for result in side) for side in sides]
            megabytes = [max(result.megabytes for result in side) for side in sides]
            cells = " | ".join(f"{time:.2f} | {memory:.0f}" for time, memory in zip(seconds, megabytes, strict=True))
            print(f"| {label} | {cells} | {seconds[0] / seconds[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
