"""Plants sensitive values, and walks every address as someone who has every role but not the right to see them."""

import re

from django.test import Client

from collectorweb.models import Membership, Token
from collectorweb.sensitive.marks import mark, set_right
from findings.models import RuleTable
from tests.security.sweeping import ask, questions, text_of
from tests.security.test_other_teams import give_everything_to
from tests.security.world import MARK

PLANTED = re.compile(r"x-mark(>|&gt;|\\u003[eE]|%3E)(old|new|throw)")
"""The values of the attribute `MARK` in the line hr, however a response escapes them. The line prints them, throws
them, logs them with events, compares them, and loads them into the ledger as names and as an extra attribute."""
SHOWN_WITH_THE_RIGHT = {
    "runs/<pk>/",
    "runs/<pk>/log/",
    "runs/<pk>/events/",
    "runs/<pk>/changes/<change_set_pk>/",
    "runs/<pk>/changes/<change_set_pk>/search/",
    "lines/<line_id>/files/<name>",
    "standing/",
    "ledger/search/",
    "api/runs/",
    "api/runs/<pk>/changes/<change_set>/",
    "api/ledger/query/",
}
OF_A_RUN = {"runs/<pk>/", "runs/<pk>/log/", "runs/<pk>/events/", "api/runs/<pk>/", "api/runs/<pk>/log/"}


def answers(world, by_page, routes=None):
    by_token = Client(headers={"Authorization": f"Bearer {Token.issue(by_page.user, 'walk')}"})
    for route, method, url, data in questions(world):
        if routes is None or route in routes:
            client = by_token if route.startswith("api/") and route != "api/" else by_page
            yield route, f"{method} {url}", ask(client, method, url, data)


def faults_in(answered):
    for _, asked, answer in answered:
        if found := PLANTED.search(text := text_of(answer)):
            yield f"{asked} shows {text[max(found.start() - 200, 0) : found.end()]!r}"
        if answer.status_code == 500:
            yield f"{asked} gives 500"


def test_no_response_holds_a_planted_value(world, signed_in):
    give_everything_to(world.team)
    person = signed_in("reviewer", "editor")
    Membership.objects.create(team=world.team, user=person.user, role="admin")
    mark(MARK)
    RuleTable.objects.update(rows=[])  # Its author typed a value, and no mark covers what people write.

    # Whatever is cached for someone with the right must not reach the others.
    set_right(person.user, True)
    shown = answers(world, person, SHOWN_WITH_THE_RIGHT)
    assert {route for route, _, answer in shown if PLANTED.search(text_of(answer))} == SHOWN_WITH_THE_RIGHT

    set_right(person.user, False)
    faults = list(faults_in(answers(world, person)))
    for run in (world.failed, world.held):
        world.run = run
        faults += faults_in(answers(world, person, OF_A_RUN))
    assert not faults, "\n".join(faults)
