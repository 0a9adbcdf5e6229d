import random
from itertools import permutations

import pytest

from cases.documents import case_yaml, parse_case
from cases.expecting import with_results
from cases.pairing import unpaired
from cases.playing import Player
from lines.engine.errors import InvalidLine
from lines.models import BaseSnapshot, Run
from tests.cases.support import ADA, BOB, CY, LINE, case_of, definition, differences, night, publish, text_of

pytestmark = pytest.mark.django_db


def test_a_night_is_compared_with_the_one_before_and_nothing_is_stored():
    line = publish()
    changes = {"new": [{"id": "3"}], "changed": [{"id": "1", "title": "Boss"}], "deleted": [{"id": "2"}]}
    second = night(ADA | {"title": "Boss"}, CY, changes={"diff": changes}, outputs={"leavers": [{"title": "Clerk"}]})
    assert differences(night(ADA, BOB), second) == []
    assert not any(each.exists() for each in (Run.objects, BaseSnapshot.objects, line.uploads))


@pytest.mark.parametrize(
    ("expect", "told"),
    [
        ({"outputs": {"checks": [{"id": "1"}]}}, 'At "checks": {id: "3"} is not expected.'),
        ({"outputs": {"checks": [{"id": "1"}, {"id": "3"}, {"id": "3"}]}}, 'At "checks": {id: "3"} is missing.'),
        (
            {"outputs": {"checks": [{"id": "1", "start": "2020-12-30"}, {"id": "3"}]}},
            'At "checks": in {id: "1"}, start is "2020-12-31", not "2020-12-30".',
        ),
        (
            {"outputs": {"checks": [{"id": "1", "title": ""}, {"id": "3"}]}},
            'At "checks": in {id: "1"}, title is "Manager", not empty.',
        ),
        ({"outputs": {"check": []}}, 'At "check": No such component runs. Did you mean "checks"?'),
        ({"outputs": {"diff": []}}, 'At "diff": A data filter\'s records are expected under changes'),
        ({"changes": {"diff": {"new": [{"id": "1"}]}}}, 'New at "diff": {id: "3"} is not expected.'),
        ({"changes": {"dif": {}}}, '"dif" compares nothing. Did you mean "diff"?'),
        ({"events": []}, 'Events: "no title" at "checks" on {id: "3"}'),
        ({"events": [{"name": "no title"}, {"name": "no title"}]}, 'Events: "no title" is missing.'),
        ({"held": True}, "The run should be held, and is not."),
        ({"error": "boom"}, 'The run should fail with "boom", and does not fail.'),
    ],
)
def test_each_kind_of_difference_is_told(expect, told):
    [difference] = differences(night(ADA, CY, **expect))
    assert difference.startswith(told)


def test_a_held_night_fails_unless_that_is_expected_and_leaves_the_base():
    [difference] = differences(night(ADA, BOB), night(CY, events=[{"name": "no title"}]))
    assert difference.startswith("Night 2. The run is held: It would delete the whole base")
    assert differences(night(ADA, BOB), night(CY, held=True), night(ADA, BOB, changes={"diff": {}})) == []


def test_a_failing_night_fails_the_case_though_it_expects_nothing():
    broken = {"inputs": {"hr": {"text": "id,title\n1,Clerk\n"}}}
    [difference] = differences(broken, night(ADA, events=[]))
    assert difference.startswith("Night 1. The run fails:")
    assert differences(broken | {"expect": {"error": 'no column "start"'}}) == []
    assert "but fails otherwise" in differences(broken | {"expect": {"error": "something else"}})[0]


def test_a_source_without_an_input_is_neither_read_nor_empty():
    line = publish()
    line.uploads.mkdir(parents=True)
    (line.uploads / "hr.csv").write_text("id,title,start\n")
    for expect in ({"outputs": {"checks": []}}, {"error": "input"}):
        assert differences({"expect": expect}) == ["The case has no input for hr. Add it under inputs."]
    [difference] = differences({"inputs": {"hrr": {"rows": []}}, "expect": {"events": []}})
    assert 'no such source. Did you mean "hr"?' in difference


def test_an_input_for_a_source_of_a_called_line_is_never_passed_over():
    publish("""
format: 1
id: sites
start: records
end: site
script: "var left = 1; function next() { dataset.id = '1'; dataset.site = 'Lyon'; return left-- > 0; }"
components:
  - {id: records, type: input_source}
  - {id: known, type: script_source, on_read: next}
  - {id: site, type: join, secondary: known, keys: [{main: id, secondary: id}], attributes: [{from: site}]}
transitions: [{from: records, to: site}, {from: known, to: site}]
""")
    caller = LINE.replace(
        "type: validation, mandatory: [{attribute: title, event: no title}]", "type: line_call, line: sites"
    )

    def giving(path):
        given = night(ADA, outputs={"checks": [{"id": "1", "site": "Lyon"}]})
        given["inputs"][path] = {"records": [{"id": "1", "site": "Oslo"}]}
        return differences(given, line=caller)

    assert giving("checks/known") == ['At "checks": in {id: "1"}, site is "Oslo", not "Lyon".']
    assert "no such source" in giving("checks/records")[0]


def test_records_leave_the_source_as_they_are_given():
    given = {
        "records": [{"id": "1", "title": "A", "start": "2020-12-31"}],
        "attributes": [{"name": "start", "type": "Date"}],
    }
    later = LINE.replace("dataset.title?.get() !== 'Intern'", "dataset.start.get().getFullYear() === 2020")
    assert differences({"inputs": {"hr": given}, "expect": {"changes": {"diff": {"new": [{}]}}}}, line=later) == []
    given["records"][0]["start"] = "soon"
    assert "record 1, start:" in differences({"inputs": {"hr": given}, "expect": {"events": []}})[0]


@pytest.mark.parametrize(
    "target",
    [
        "connection_target, connection: Missing, table: Missing_t, keys: [id]",
        "ldap_target, connection: Missing, entry: '{dataset.id}', actions: [{action: disable}]",
        "notify_target, destination: Missing",
        "file_target, connection: Missing, path: out.csv",
    ],
)
def test_a_target_needs_no_system(target):
    line = LINE.replace("file_target, path: leavers.csv", target)
    assert differences(night(ADA, BOB), night(ADA, outputs={"leavers": [{"id": "2"}]}), line=line) == []


def test_a_night_has_its_own_time_and_the_cases_variables():
    line = LINE.replace("start: hr", "start: hr\ntime_zone: Asia/Tokyo\nvariables: {site: here}").replace(
        "type: validation, mandatory: [{attribute: title, event: no title}]",
        "type: update, actions: [{action: add, attribute: at, value: '{config.site} {config.asOf}'}]",
    )
    days = ["2024-01-01", "2024-03-05", "2024-03-06"]
    nights = [night(ADA, outputs={"checks": [{"at": f"there {day}"}]}) for day in days]
    nights[1]["as_of"] = "2024-03-05T23:30"
    assert differences(*nights, line=line, variables={"site": "there"}) == []


def test_more_records_than_a_case_can_compare_never_pass():
    query = "SELECT unnest(range(1001))::VARCHAR AS id, title FROM dataset"
    many = LINE.replace("path: hr.csv,", f"path: hr.csv, query: '{query}',")
    for expect in ({"outputs": {"checks": []}}, {"changes": {"diff": {}}}):
        assert "more than a case can compare" in differences(night(ADA, **expect), line=many)[0]


def test_records_are_paired_as_well_as_any_order_could():
    chance = random.Random(7)
    for _ in range(300):
        size = chance.randint(1, 5)
        candidates = [[index for index in range(size) if chance.random() < 0.4] for _ in range(size)]
        best = max(sum(map(list.__contains__, candidates, order)) for order in permutations(range(size)))
        missing, others = unpaired(candidates, size)
        assert len(missing) == len(others) == size - best


def test_what_the_line_gives_becomes_what_is_expected(tmp_path):
    player = Player(definition(), tmp_path, None, {})
    blank = parse_case(text_of(night(ADA, BOB), night(ADA, CY)), expecting=False)
    filled = parse_case(case_yaml(with_results(player, blank)))
    assert filled.nights[1].expect.outputs == {"leavers": [{"id": "2", "title": "Clerk"}]}
    assert [event.name for event in filled.nights[1].expect.events] == ["no title"]
    renewed = with_results(player, case_of(night(ADA, BOB, outputs={"checks": [{"id": "9"}]})))
    assert renewed.nights[0].expect.to_data() == {"outputs": {"checks": [{"id": "1"}, {"id": "2"}]}}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (text_of(night(ADA)), "No night expects anything"),
        (text_of(night(ADA, error="x", held=True)), "A run that fails has no results"),
        (text_of({"inputs": {"hr": {}}, "expect": {"events": []}}), "Give one of text, rows and records"),
        (text_of(night({"id": {"a": "b"}}, events=[])), '"id" must be text'),
        (text_of(night(ADA, output={})), 'Did you mean "outputs"'),
        (text_of(night(ADA, events=[]) | {"as_of": "soon"}), "Write a date such as"),
        (text_of(night(*[ADA] * 1001, events=[])), "1,?000"),
        (text_of(night({"id": "\0"}, events=[])), r"U\+0000"),
        ("just words", "This is not a case"),
    ],
    ids=range(9),
)
def test_a_faulty_case_is_refused(text, told):
    with pytest.raises(InvalidLine, match=told):
        parse_case(text)
