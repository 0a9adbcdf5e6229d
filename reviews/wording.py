"""The sentences that reviewers read. They use none of the product's own words, and each is made from its very items."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.utils import dateformat, timezone

from reviews.reasons import Why
from reviews.tables import Numbers, Row, Tables


@dataclass(frozen=True)
class Reason:
    kind: str
    text: str


def day_in_words(day: date) -> str:
    return str(dateformat.format(day, "j F Y"))


def reasons_of(item: Row, account: Row, person: Row | None, thing: Row) -> list[Reason]:
    """The most urgent first. One whose fact is hidden is left out."""
    why, found = Why(item["reasons"]), []
    name = person["name"] if person else ""
    if Why.REVOKED in why:
        found.append(Reason("revoked", "An earlier review said to remove it, and it is there all the same."))
    if Why.LEFT in why and person and person["has_left"]:
        who = name if account["is_personal"] else f"{name}, who answers for this account,"
        found.append(Reason("left", f"{who} has left."))
    if why & (Why.FINDING | Why.ACCOUNT_FINDING) and item["findings"]:
        found.append(Reason("finding", f"An automatic check has flagged it: {item['findings']}."))
    if Why.PRIVILEGED in why:
        found.append(Reason("privileged", f"This is powerful access. {thing['why_privileged'] or ''}".strip()))
    if Why.MOVED in why and item["came_from"]:
        found.append(Reason("moved", f"{name} had it in {item['came_from']}, and has moved since."))
    if Why.NEW in why:
        found.append(Reason("new", "New since the last review."))
    if Why.RARE in why and person:
        others, place = item["peers_with_it"], f" in {person['organisation']}" * bool(person["organisation"])
        share = f"Only {others:,}" if others else "None"
        verb = "have" if others > 1 else "has"
        found.append(Reason("rare", f"{share} of the {item['peers']:,} colleagues{place} {verb} it."))
    if Why.UNUSED in why and account["last_login"]:
        since = day_in_words(timezone.localdate(account["last_login"]))
        found.append(Reason("unused", f"The account has not been used since {since}."))
    if Why.ALONE in why:
        cause = "There are too few colleagues to compare with." if account["is_personal"] else _NO_PERSONS
        found.append(Reason("alone", cause))
    return found


_NO_PERSONS = "It is not one person’s own account, so there is nobody to compare with."


def holders_of(tables: Tables, items: Numbers) -> Numbers:
    """For each item the node of its person, or that of its account if it is no person's own."""
    accounts = tables.items["account"][items]
    return np.where(
        tables.accounts.values("is_personal", accounts), tables.accounts.values("person", accounts), accounts
    )


def sentence_of(tables: Tables, items: Numbers) -> str:
    """For some items of one question. It stays true when others of them have been passed on."""
    holders, things = holders_of(tables, items), tables.items["thing"][items]
    people, kinds = np.unique(holders), np.unique(things)
    who, verb = _who(tables, people), "has" if len(people) == 1 else "have"
    if len(np.unique(holders.astype(np.int64) << 32 | things)) < len(people) * len(kinds):
        what = f"one or more of these {len(kinds):,}"
    elif len(kinds) == 1:
        what = tables.things.by_node(kinds)[int(kinds[0])]["name"]
    else:
        what = f"these {len(kinds):,}"
    if tables.items["reasons"][items].any():
        return f"{who} {verb} {what}."
    if tables.items["was_kept"][items].all():
        return f"{who} {verb} {what}, as approved last time."
    return f"{who} {verb} {what}, which is not unusual among their colleagues."


def _who(tables: Tables, holders: Numbers) -> str:
    people = list(tables.people.by_node(holders[:2]).values())
    if len(holders) == 1:
        return str(people[0]["name"] if people else f"The account {tables.accounts.values('login', holders)[0]}")
    if not (is_person := np.isin(holders, tables.people["node"])).all():
        return f"{len(holders):,} {'people and accounts' if is_person.any() else 'accounts'}"
    groups, first = tables.people.values("peer_group", holders), people[0]
    if not first["organisation"] or (groups != groups[0]).any() or tables.people.values("has_left", holders).any():
        return f"{len(holders):,} people"
    if len(holders) < first["colleagues"]:
        return f"{len(holders):,} of the {first['colleagues']:,} people in {first['organisation']}"
    return f"{'Both' if len(holders) == 2 else f'All {len(holders):,}'} people in {first['organisation']}"
