"""A made-up staff list, and an edit of its line that drops the apprentices by mistake. The run after it is held."""

from datetime import timedelta

from lines.components.document import LineFile
from lines.demo.nights import last_night, run_on
from lines.runs.publishing import import_line

_LINE = """
format: 1
id: demo-badges
name: Door badges (demo)
description: Which of a made-up company's people get a badge. No person in it is real.
variables: {input: people.csv}
start: people
components:
  - {id: people, type: csv_source, name: People, path: "{config.input}"}
  - {id: sites, type: csv_source, name: Sites, path: sites.csv}
  - id: site
    type: join
    name: Find the building
    secondary: sites
    keys: [{main: site, secondary: code}]
    attributes: [{from: building}]
  - {id: only_staff, type: route}
  - id: login
    type: update
    name: Make the login
    actions:
      - {action: add, attribute: login, value: "{(dataset.given + '.' + dataset.family).toLowerCase()}"}
  - {id: badges, type: data_filter, name: Compare with last night, unique: [login]}
transitions:
  - {from: people, to: site}
  - {from: sites, to: site}
  - {from: site, to: only_staff}
  - {from: only_staff, to: login, condition: "CONDITION"}
  - {from: login, to: badges}
"""
_GIVEN = "Ada Bao Ines Omar Lena Ravi Tove Yann Zara Milo Noor Piet".split()
_FAMILY = "Alder Birch Cedar Elm Fir Hazel Ivy Larch Maple Oak".split()


def load() -> None:
    people = [_person(number) for number in range(len(_GIVEN) * len(_FAMILY))]
    _night(1, "dataset.contract != 'agency'", people)
    del people[100], people[40]
    people[7] = people[7].replace(_FAMILY[0], "Rowan")
    _night(0, "dataset.contract == 'permanent'", people)


def _night(days_ago: int, condition: str, people: list[str]) -> None:
    revision = import_line(LineFile.parse(_LINE.replace("CONDITION", condition).encode()), None)
    revision.line.uploads.mkdir(parents=True, exist_ok=True)
    (revision.line.uploads / "sites.csv").write_text("code,building\nLY,Quai Nord\nOS,Havnegata\n", encoding="utf-8")
    export = "\n".join(["number,given,family,contract,site", *people, ""])
    run_on(last_night() - timedelta(days=days_ago), revision, "people.csv", export)


def _person(number: int) -> str:
    family, given = divmod(number, len(_GIVEN))
    contract = "apprentice" if number % 3 == 0 else "agency" if number % 15 == 2 else "permanent"
    return f"{5001 + number},{_GIVEN[given]},{_FAMILY[family]},{contract},{'OS' if number % 5 == 1 else 'LY'}"
