"""Reading records over HTTP, against a plain loop that fetches and parses the same pages.

    python -m benchmarks.web [--records 200000] [--sizes 100 200 1000] [--tries 3]

The server is on loopback, with TLS, and has its pages ready, so neither side is flattered by waiting for it. Each
figure is a whole process, its start included, and the best of some tries in turn.
CPU time and memory are without the server's.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.processes import Measured, measure, product, run_line
from tests.web_servers import WebServer

PLAIN_LOOP = """
import sys, requests
session, url, count = requests.Session(), sys.argv[1], 0
session.trust_env, session.verify = False, "server.crt"
while url:
    page = session.get(url).json()
    count += len(page["value"])
    url = page.get("@odata.nextLink")
print(count)
"""
XML = '<Connection Identifier="Api" DisplayName_L1="Api" Connector="Made-up" Package="Collectorweb.HTTP"/>'
SOURCE = {"id": "in", "type": "connection_source", "connection": "Api", "table": "Api_users"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 200, 1_000], help="records on a page")
    parser.add_argument("--tries", type=int, default=3)
    options = parser.parse_args()
    print(
        f"{'page':>6}{'loop s':>9}{'line s':>9}{'ratio':>7}{'loop CPU':>10}{'line CPU':>10}{'ratio':>7}{'peak MB':>9}"
    )
    with tempfile.TemporaryDirectory() as folder, WebServer() as server:
        connect(Path(folder), server)
        for size in options.sizes:
            compare(Path(folder), server, options.records, size, options.tries)


def user(number: int) -> dict[str, Any]:
    return {
        "id": f"{number:08x}-5b1c-4c7e-9d2a-7f3e0a6b8c41",
        "userPrincipalName": f"user{number}@example.com",
        "displayName": f"User {number}",
        "accountEnabled": number % 9 > 0,
        "employeeId": number,
        "department": f"Team {number % 500}",
        "jobTitle": f"Title {number % 50}" if number % 4 else None,
        "createdDateTime": f"2024-01-{number % 28 + 1:02}T08:00:00Z",
        "manager": {"id": f"m{number // 10}", "displayName": f"Manager {number // 10}"},
        "proxyAddresses": [f"SMTP:user{number}@example.com", f"smtp:u{number}@example.org"],
    }


def connect(folder: Path, server: WebServer) -> None:
    paging = {"type": "next_link", "link": "@odata.nextLink"}
    settings = server.settings(tables=[{"name": "users", "path": "users", "record_path": "value", "paging": paging}])
    (folder / "server.crt").write_text(server.certificate)
    (folder / "c.xml").write_text(XML)
    (folder / "c.json").write_text(json.dumps({"Connections": {"Api": {"Collectorweb": settings}}}))
    (folder / "line.yaml").write_text(json.dumps({"format": 1, "id": "web", "start": "in", "components": [SOURCE]}))
    product(folder, "import_connections", "c.xml", "--settings", "c.json")
    server.answer = lambda asked: {"value": [user(0)]}
    run_line(folder)  # It compiles the modules.


def compare(folder: Path, server: WebServer, records: int, size: int, tries: int) -> None:
    pages = {}
    for start in range(0, records, size):
        end = min(start + size, records)
        link = {"@odata.nextLink": f"{server.url}/v1/users?after={end}"} if end < records else {}
        pages[start] = json.dumps({"value": list(map(user, range(start, end))), **link}).encode()
    server.answer = lambda asked: pages[int(asked.query.get("after", 0))]
    pairs = [(measure(folder, "-c", PLAIN_LOOP, f"{server.url}/v1/users"), run_line(folder)) for _ in range(tries)]
    loop, line = (_best(side) for side in zip(*pairs, strict=True))
    if not int(loop.printed) == line.summary["records"] == records:
        raise SystemExit(f"The loop read {loop.printed.strip()} records, and the line {line.summary['records']}.")
    print(
        f"{size:6,}{loop.seconds:9.1f}{line.seconds:9.1f}{line.seconds / loop.seconds:7.2f}"
        f"{loop.processor_seconds:10.1f}{line.processor_seconds:10.1f}"
        f"{line.processor_seconds / loop.processor_seconds:7.2f}{line.megabytes:9,.0f}",
        flush=True,
    )


def _best(tries: Sequence[Measured]) -> Measured:
    """The least time that any try took, and the most memory."""
    return Measured(
        min(each.seconds for each in tries),
        min(each.processor_seconds for each in tries),
        max(each.megabytes for each in tries),
        tries[-1].printed,
    )


if __name__ == "__main__":
    main()
