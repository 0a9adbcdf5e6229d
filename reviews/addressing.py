"""Finds someone to hand questions to, and makes them a reviewer."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa
from django.contrib.auth.models import User
from django.db.models import Max, Q

from collectorweb import sight
from collectorweb.errors import Refused
from collectorweb.sight import seeing_every_team
from ledger.derived.ordering import folded
from ledger.engine import Engine
from ledger.reading import Ledger
from ledger.sql_views import has_left
from reviews.freezing.assigning import as_reviewer, person_as_reviewer
from reviews.freezing.records import usable_mail
from reviews.models import Reviewer, Round
from reviews.selves import own_items
from reviews.sensitive import shown_tables
from reviews.standing import standing_of
from reviews.tables import Row, tables_of

MOST_CANDIDATES = 8
_KEY = re.compile(r"(person|user)-([0-9]{1,10})")


@dataclass(frozen=True)
class Candidate:
    key: str
    name: str
    detail: str


@seeing_every_team()
def candidates(
    round: Round, text: str, *, reviewer: Reviewer | None = None, question: int | None = None
) -> list[Candidate]:
    """People at work with every word in their name, or with that very address. The campaign's owner gets users too."""
    text = text.replace("\0", "").encode(errors="replace").decode().strip()[:200]
    if len(text) < 2 or not round.folder:
        return []
    tables, words = shown_tables(round), {f"word{place}": word for place, word in enumerate(text.split())}
    has_word = [f"contains({folded('name')}, {folded(f'${name}')})" for name in words]
    people = (
        Engine()
        .select(
            f"""
        SELECT node, silo, id, has_unique_id, name, mail, concat_ws(', ', title, organisation) AS detail FROM folk
        WHERE NOT has_left AND mail IS NOT NULL AND mail <> $own_mail
          AND (mail = lower($text) OR {" AND ".join(has_word)})
        ORDER BY name, node LIMIT {MOST_CANDIDATES + 1}
        """,
            folk=tables.people.table,
            text=text,
            own_mail=reviewer.mail if reviewer else "",
            **words,
        )
        .to_pylist()
    )
    if reviewer and question is not None:
        items = tables.held_of(question, standing_of(round).holder, reviewer.number)
        people = [person for person in people if not own_items(tables, items, person_as_reviewer(person)).all()]
    users = [Candidate(f"user-{user.pk}", as_reviewer(user).name, "Signs in") for user in _users(text) if not reviewer]
    return [*users, *(Candidate(f"person-{each['node']}", each["name"], each["detail"]) for each in people)][
        :MOST_CANDIDATES
    ]


def named_by(round: Round, key: str, users_too: bool) -> Reviewer:
    """The one whom a candidate's key names, who has yet to be `enrolled`."""
    kind, number = match.groups() if (match := _KEY.fullmatch(key)) and int(match[2]) < 2**31 else ("", "0")
    if kind == "user" and users_too and (user := User.objects.filter(pk=number, is_active=True).first()):
        return as_reviewer(user)
    if (
        kind == "person"
        and round.folder
        and (person := tables_of(round).people.get(int(number)))
        and not person["has_left"]
    ):
        if not (reachable := still_reachable([person])):
            raise Refused(f"{person['name']} has left, or has no mail address. Choose someone else.", "invalid")
        return person_as_reviewer(reachable[0])
    raise Refused("Search for a name, and choose someone from the list.", "invalid")


def enrolled(round: Round, wanted: Reviewer) -> Reviewer:
    """The locked round's reviewer who is this user or person, or else `wanted`, saved. They have not left."""
    if found := round.reviewers.filter(user=wanted.user, person=wanted.person).first():
        if found.has_left:
            found.has_left = False
            found.save(update_fields=["has_left"])
        return found
    wanted.round, wanted.number = round, (round.reviewers.aggregate(last=Max("number"))["last"] or 0) + 1
    wanted.save()
    return wanted


def still_reachable(people: Collection[Row]) -> list[Row]:
    """Those of a round's people who are at work today and have an address, with today's address."""
    return [person for person in as_of_today(people) if person["mail"] and not person["has_left"]]


@sight.seeing(sight.EVERYTHING)
def as_of_today(people: Collection[Row]) -> list[Row]:
    """With today's `mail` and `has_left`. Nobody has left because the whole load of their silo was taken out."""
    if not people:
        return []
    ledger, columns = Ledger.at(), ("silo", "id")
    today = ledger.select(
        f"""
        SELECT wanted.silo, wanted.id, {usable_mail("person.mail")} AS mail,
               person.node IS NULL OR {has_left(ledger)} AS has_left
        FROM wanted LEFT JOIN identity_rows AS person USING (silo, id)
        WHERE wanted.silo IN (SELECT DISTINCT silo FROM identity_rows)
        """,
        wanted=pa.table({name: pa.array([person[name] for person in people], pa.string()) for name in columns}),
    )
    known = {(row["silo"], row["id"]): row for row in today.to_pylist()}
    return [person | known.get((person["silo"], person["id"]), {}) for person in people]


def _users(text: str) -> list[User]:
    fits = Q(username__icontains=text) | Q(first_name__icontains=text) | Q(last_name__icontains=text)
    return list(User.objects.filter(fits, is_active=True).order_by("username")[: MOST_CANDIDATES // 2])
