"""Times a campaign of 400,000 items: its start, its reviewers' pages, its second round and its evidence.

A tenth of the people have no manager, so the fallback has a huge load. Each step is a new process.
"""

import random
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.processes import Measured, product

MOST_SECONDS_TO_START = 60
MOST_SECONDS_OF_A_PAGE = 1
ITEMS_OF_A_PERSON = 10
"""Four groups of their team, each with a permission, and two groups of their own."""
_TEAM = 12

_FIELDS = {
    "identity": ["id", "given_name", "surname", "mail", "manager", "organisation"],
    "organisation": ["id", "name"],
    "account": ["id", "login", "identity"],
    "group": ["id", "name"],
    "membership": ["group", "member"],
    "permission": ["id", "name"],
    "right": ["permission", "holder"],
}

_LOAD = """
from django.core.management import call_command
from findings.evaluation import paused
with paused():
    call_command("run_line", "firm.yaml", "--force")
"""
_START = """
import json
from django.contrib.auth.models import User
from reviews import campaigns, rounds
from reviews.declaration import CampaignDefinition
owner, _ = User.objects.get_or_create(username="owner", is_superuser=True)
User.objects.get_or_create(username="fallback")
campaign = campaigns.save(CampaignDefinition(id="all", name="All", owner="owner", fallback="fallback"), owner)
if campaign.latest_round:
    rounds.close(campaign.latest_round, owner)
round = rounds.start(campaign, owner)
print(json.dumps([round.items, round.questions, round.error]))
"""
_ANSWER = """
import numpy as np
from django.db import transaction
from reviews.models import Act, Round
from reviews.standing import add_acts, as_ranges
from reviews.tables import tables_of
round = Round.objects.get(state="open")
tables, acts = tables_of(round), []
for question in range(round.questions):
    items = tables.items_of(question)
    together = bool(tables.items["in_group"][items[0]])
    kind = "revoke" if question % 100 == 0 and not together else "keep"
    acts.append(Act(kind=kind, items=as_ranges(items), reviewer=tables.items["reviewer"][items[0]], together=together))
with transaction.atomic():
    add_acts(round, acts)
"""
_PAGES = """
import json, time
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from reviews import standing, tables
from reviews.deciding import decide
from reviews.desk import Desk
from reviews.models import Reviewer

def timed(work):
    started, used = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - started, time.process_time() - used

def page(client, reviewer):
    response = client.get(reverse("review", args=[reviewer.pk]), HTTP_HOST="localhost", follow=True)
    assert response.status_code == 200 and b"Surname" in response.content, response.status_code

found, asked = {}, Reviewer.objects.filter(round__state="open")
for label, reviewer in (("manager", asked.filter(user=None).last()), ("fallback", asked.exclude(user=None).get())):
    client = Client()
    client.force_login(reviewer.user or User.objects.get_or_create(username="manager", email=reviewer.mail)[0])
    page(client, reviewer)
    label = f"{label}, {Desk(reviewer).counts.questions:,} questions"
    tables.in_memory.clear()
    standing.in_memory.clear()
    found[f"{label}: page, with nothing in memory"] = timed(lambda: page(client, reviewer))
    found[f"{label}: page"] = max(timed(lambda: page(client, reviewer)) for _ in range(3))
    question = Desk(reviewer).questions()[-1]
    found[f"{label}: decision"] = timed(lambda: decide(reviewer, question.number, "keep", comment=str(time.time())))
print(json.dumps(found))
"""
_FOLLOW = """
from findings.models import Finding
from reviews.models import Revocation
from reviews.revocations import follow
follow()
assert Finding.objects.filter(of_check="revoked-access").count() == Revocation.objects.count() > 0
print(Revocation.objects.count())
"""
_PACK = """
from tempfile import TemporaryFile
from reviews.evidence import write_pack
from reviews.models import Round
with TemporaryFile() as file:
    write_pack(file, Round.objects.get(number=1), None)
"""


def write_firm(folder: Path, people: int, night: int) -> None:
    """On the second night, one person in a hundred has another group of their own."""
    chance, teams, projects = random.Random(1), range(people // _TEAM + 1), people // 10
    rows: dict[str, list[tuple[object, ...]]] = {concept: [] for concept in _FIELDS}
    for person in range(people):
        team = person // _TEAM
        manager = "" if team % 10 == 0 else f"E{team}"
        rows["identity"].append(
            (f"E{person}", "Alma", f"Surname {person}", f"u{person}@example.com", manager, f"O{team}")
        )
        rows["account"].append((f"u{person}", f"u{person}", f"E{person}"))
        first, second = chance.sample(range(projects), 2)
        own = [f"project{first}", f"project{projects if night and person % 100 == 0 else second}"]
        rows["membership"] += [(group, f"u{person}") for group in [*own, *(f"team{team}-{n}" for n in range(4))]]
    of_teams = [f"team{team}-{number}" for team in teams for number in range(4)]
    rows["organisation"] = [(f"O{team}", f"Unit {team}") for team in teams]
    rows["group"] = [(name, name.title()) for name in [*of_teams, *(f"project{n}" for n in range(projects + 1))]]
    rows["permission"] = [(f"use-{name}", f"Use {name}") for name in of_teams]
    rows["right"] = [(f"use-{name}", name) for name in of_teams]
    names = sorted({name for fields in _FIELDS.values() for name in fields})
    with (folder / "firm.csv").open("w", encoding="utf-8") as file:
        file.write(",".join(["concept", *names]) + "\n")
        for concept, fields in _FIELDS.items():
            for row in rows[concept]:
                values = dict(zip(fields, row, strict=True))
                file.write(",".join([concept, *(str(values.get(name, "")) for name in names)]) + "\n")
    targets = [
        {"id": concept, "type": "ledger_target", "concept": concept, "fields": {name: name for name in fields}}
        for concept, fields in _FIELDS.items()
    ]
    transitions = [{"from": "in", "to": each, "condition": f"dataset.concept.get() === '{each}'"} for each in _FIELDS]
    components = [{"id": "in", "type": "csv_source", "path": "firm.csv"}, *targets]
    line = {"format": 1, "id": "firm", "start": "in", "components": components, "transitions": transitions}
    (folder / "firm.yaml").write_text(yaml.safe_dump(line))


def run(folder: Path, code: str, label: str = "") -> Measured:
    result = product(folder, "shell", "--no-imports", "-c", f"exec({code!r}, {{}})")
    if label:
        cost = f"{result.seconds:.1f} s, {result.processor_seconds:.1f} s of processor, {result.megabytes:.0f} MB"
        print(f"{label}: {cost}", flush=True)
    return result


def start_round(folder: Path, people: int, night: int) -> tuple[bool, int]:
    """Whether it kept to the limit, and its questions."""
    write_firm(folder, people, night)
    run(folder, _LOAD)
    result = run(folder, _START, f"Round {night + 1} starts")
    items, questions, error = result.summary
    if items != people * ITEMS_OF_A_PERSON:
        raise SystemExit(f"It has {items:,} items, and not {people * ITEMS_OF_A_PERSON:,}. {error}")
    print(f"  {items:,} items in {questions:,} questions")
    return result.seconds < MOST_SECONDS_TO_START, questions


def time_pages(folder: Path, label: str) -> bool:
    print(label)
    timings = run(folder, _PAGES).summary
    for name, (seconds, used) in timings.items():
        print(f"  {name:70} {seconds:5.2f} s, {used:5.2f} s of processor", flush=True)
    return all(seconds < MOST_SECONDS_OF_A_PAGE for seconds, _ in timings.values())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=400_000, help="10,000 or more")
    parser.add_argument("--evidence", action="store_true", help="also time the evidence pack")
    options = parser.parse_args()
    people = options.items // ITEMS_OF_A_PERSON
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        product(folder, "migrate")
        is_quick, first = start_round(folder, people, night=0)
        within = [is_quick, time_pages(folder, "Before any decision")]
        run(folder, _ANSWER)
        within.append(time_pages(folder, f"After {first:,} decisions"))
        print(f"  {run(folder, _FOLLOW, 'Revocations become findings').summary:,} of them")
        is_quick, second = start_round(folder, people, night=1)
        if second > first / 2:
            raise SystemExit("The second round should ask far fewer questions than the first.")
        if options.evidence:
            run(folder, _PACK, "The first round's evidence")
    sys.exit(0 if is_quick and all(within) else "A limit was passed.")


if __name__ == "__main__":
    main()
