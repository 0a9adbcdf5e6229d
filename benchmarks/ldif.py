"""Times the second night of an LDIF file and a data filter, here and in another checkout, which must read the same."""

import base64
import filecmp
import random
import statistics
import struct
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks import exports
from benchmarks.growth import COMPARE, chain
from benchmarks.ledger_firm import account_dn, group_dn
from benchmarks.processes import ROOT, Measured, run_line

_WIDTH = 76


def write_active_directory(path: Path, count: int) -> None:
    """As ldapsearch exports it on Windows: with comments, folded lines, base64, binary values and CR LF."""
    chance = random.Random(1)
    with path.open("w", encoding="ascii", newline="\r\n") as file:
        file.write("# extended LDIF\n\n")
        for number in range(count):
            values = [
                ("dn", account_dn(number).encode()),
                *(("objectClass", name) for name in (b"top", b"person", b"user")),
                ("number", b"%d" % number),
                ("objectGUID", chance.randbytes(16)),
                ("objectSid", b"\1\5\0\0\0\0\0\5" + struct.pack("<5I", 21, 1004336348, 1177238915, 682003330, number)),
                (
                    "description",
                    b"Works for team %d, in the office and at home, " % (number % 500) * 2 + b"(full time)",
                ),
                *(("memberOf", group_dn(group).encode()) for group in chance.sample(range(500), 4)),
            ]
            file.write(f"# u{number}, People\n{''.join(_line(*value) for value in values)}\n")
        file.write(f"search: 2\nresult: 0 Success\n\n# numEntries: {count}\n")


def _line(name: str, value: bytes) -> str:
    is_plain = value.isascii() and value.decode().isprintable()
    line = f"{name}: {value.decode()}" if is_plain else f"{name}:: {base64.b64encode(value).decode()}"
    return "\n ".join(line[start : start + _WIDTH] for start in range(0, len(line), _WIDTH)) + "\n"


EXPORTS: dict[str, Callable[[Path, int], None]] = {
    "staff": exports.write_ldif,
    "active-directory": write_active_directory,
}


def first_night(folder: Path, checkout: Path, export: Path) -> Path:
    """Gives the file of the records that were read."""
    (folder / "in.ldif").hardlink_to(export)
    (folder / "line.yaml").write_text(yaml.safe_dump(chain({"type": "ldif_source", "path": "in.ldif"}, COMPARE)))
    run_line(folder, "--output", "records.jsonl", checkout=checkout)
    return folder / "records.jsonl"


def second_night(folder: Path, checkout: Path, entries: int) -> Measured:
    result = run_line(folder, checkout=checkout)
    if result.summary["events"] or result.summary["changes"]["c1"]["unchanged"] != entries:
        raise SystemExit(f"{checkout} is wrong: {result.printed}")
    return result


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("export", nargs="?", choices=list(EXPORTS), default="staff")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout")
    parser.add_argument("--entries", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    checkouts = [ROOT, options.against.resolve()] if options.against else [ROOT]
    with TemporaryDirectory() as temporary, TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
        export = Path(temporary) / "export.ldif"
        EXPORTS[options.export](export, options.entries)
        places = list(zip((Path(ours), Path(theirs)), checkouts, strict=False))
        records = [first_night(*place, export) for place in places]
        if not filecmp.cmp(records[0], records[-1], shallow=False):
            raise SystemExit("The checkouts read different records.")
        rounds = [[second_night(*place, options.entries) for place in places] for _ in range(options.rounds)]
    medians = []
    for checkout, taken in zip(checkouts, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(one.seconds for one in taken))
        processor = statistics.median(one.processor_seconds for one in taken)
        print(f"{checkout}: {medians[-1]:.2f} s, {processor:.2f} s of processor, {taken[-1].megabytes:.0f} MB")
    if options.against:
        print(f"This checkout takes {medians[0] / medians[1]:.2f} of the other's time.")


if __name__ == "__main__":
    main()
