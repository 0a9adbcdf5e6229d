from collections import Counter
from datetime import date, timedelta

import pytest

from lines.reports.review import review_of
from tests.lines.reports.noise import SOURCE, Staff
from tests.lines.reports.support import night, nights, publish


def patterns_of(run):
    """The ids behind each sentence. On the way, checks that every change is in exactly one place."""
    change_set = run.change_sets.get()
    review = review_of(change_set)
    changes = list(review.changes.select())
    places, found = Counter(), {}
    for pattern in review.folding.patterns:
        rows = review.folding.rows_of(pattern).tolist()
        assert len(rows) == pattern.count > 0
        places.update((row, pattern.kind, pattern.attribute) for row in rows)
        if not pattern.is_rest:
            found[pattern.text] = {changes[row].key["id"] for row in rows}
    every = [(c.row, c.kind, name) for c in changes for name in [d.attribute for d in c.differences] or [""]]
    assert places == Counter(every)
    assert places.total() == change_set.new + change_set.deleted + sum(change_set.changed_attributes.values())
    return found


def compared(before, after, source=SOURCE):
    return patterns_of(nights(publish(source=source, hold=False), before, after))


def later(days):
    return lambda text: str(date.fromisoformat(text) + timedelta(days=days))


PLANTED = {
    "mail: only letter case changed": ("mail", str.upper),
    "name: only spaces changed": ("name", lambda name: name.replace(" ", "  ")),
    "name: only accents changed": ("name", lambda name: f"{name[0]}\u0301{name[1:]}"),
    "room: only leading zeros changed": ("room", lambda room: room.lstrip("0")),
    'mail: "@example.com" replaced by "@example.org"': ("mail", lambda mail: mail.replace(".com", ".org")),
    'mail: "@example.com" removed': ("mail", lambda mail: mail.partition("@")[0]),
    'name: "Dr " added at the start': ("name", lambda name: f"Dr {name}"),
    'name: " (external)" added at the end': ("name", lambda name: f"{name} (external)"),
    "end moved 1 day later": ("end", later(1)),
    "end moved 7 days earlier": ("end", later(-7)),
    "salary rose by 500": ("salary", lambda salary: str(int(salary) + 500)),
    "salary rose by 10%": ("salary", lambda salary: str(round(int(salary) * 1.1))),
    "mail was emptied": ("mail", lambda mail: ""),
    "department became Shared services": ("department", lambda department: "Shared services"),
    "groups gained auditors": ("groups", lambda groups: f"{groups}|auditors"),
    "groups was emptied": ("groups", lambda groups: ""),
}


@pytest.mark.parametrize("sentence", PLANTED)
def test_a_change_that_is_planted_in_noise_is_found_with_its_rows(sentence):
    staff, (name, change) = Staff(), PLANTED[sentence]
    planted = staff.some(60)
    after = [p | {name: change(p[name])} if p["id"] in planted else p for p in staff.tomorrow(spared=planted)]
    assert compared(staff.people, after) == {sentence: planted}


def test_a_renamed_department_is_found():
    staff = Staff()
    planted = staff.some(60, department="Sales")
    after = [p | {"department": "Revenue"} if p["id"] in planted else p for p in staff.tomorrow(spared=planted)]
    assert compared(staff.people, after) == {"department Sales → Revenue": planted}


def test_a_move_between_two_existing_values_is_found():
    staff = Staff()
    planted = staff.some(40, site="Madrid")
    after = [p | {"site": "Oslo"} if p["id"] in planted else p for p in staff.tomorrow(spared=planted)]
    found = compared(staff.people, after)
    assert list(found) == ["site Madrid → Oslo"]
    assert found["site Madrid → Oslo"] >= planted


@pytest.mark.parametrize(
    ("name", "prepare", "sentence"),
    [
        ("mail", lambda mail: "", "mail was filled in"),
        ("groups", lambda groups: f"{groups}|auditors", "groups lost auditors"),
    ],
)
def test_a_value_that_came_or_went_is_found(name, prepare, sentence):
    staff = Staff()
    planted = staff.some(60)
    before = [p | {name: prepare(p[name])} if p["id"] in planted else p for p in staff.people]
    assert compared(before, staff.tomorrow(spared=planted)) == {sentence: planted}


def test_deleted_records_that_share_a_value_are_found():
    staff = Staff()
    planted = staff.some(48, site="Lyon")
    others = staff.some(2, site="Paris")
    after = [person for person in staff.people if person["id"] not in planted | others]
    assert compared(staff.people, after) == {"48 of the 50 deleted have site = Lyon": planted}


def test_new_records_that_share_a_value_are_found_in_noise():
    staff = Staff()
    joiners = [staff.person(site="Porto") for _ in range(30)]
    found = compared(staff.people, staff.tomorrow() + joiners)
    assert found == {"30 of the 70 new have site = Porto": {person["id"] for person in joiners}}


def test_deleted_records_that_share_a_value_are_found_in_noise():
    staff = Staff()
    after = [person for person in staff.tomorrow() if person["site"] != "Dublin"]
    ((sentence, ids),) = [item for item in compared(staff.people, after).items() if "deleted" in item[0]]
    kept = {person["id"] for person in after}
    assert sentence.endswith("deleted have site = Dublin")
    assert ids == {person["id"] for person in staff.people if person["site"] == "Dublin"} - kept


def test_several_patterns_share_an_attribute_and_a_record():
    staff = Staff()
    planted = staff.some(90)
    shouted, moved = set(sorted(planted)[:50]), set(sorted(planted)[50:])
    after = staff.tomorrow(spared=planted)
    for person in after:
        if person["id"] in planted:
            mail = person["mail"].upper() if person["id"] in shouted else person["mail"].replace(".com", ".org")
            person |= {"mail": mail, "end": later(1)(person["end"])}
    assert compared(staff.people, after) == {
        "end moved 1 day later": planted,
        "mail: only letter case changed": shouted,
        'mail: "@example.com" replaced by "@example.org"': moved,
    }


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"])
def test_dates_that_are_only_text_are_seen_to_move(form):
    staff = Staff()
    planted = staff.some(60)
    after = [p | {"end": later(1)(p["end"])} if p["id"] in planted else p for p in staff.tomorrow(spared=planted)]
    before, after = ([p | {"end": f"{date.fromisoformat(p['end']):{form}}"} for p in n] for n in (staff.people, after))
    found = compared(before, after, source={"attributes": SOURCE["attributes"][:1]})
    assert found == {"end moved 1 day later": planted}


def test_dates_whose_day_and_month_cannot_be_told_apart_are_left_alone():
    before, after = ([{"id": n, "end": f"{n:02}/{month}/2030"} for n in range(1, 12)] for month in ("03", "04"))
    assert compared(before, after, source=None) == {}


@pytest.mark.parametrize(("size", "noise"), [(300, 0.02), (1_000, 0.01), (1_000, 0.04), (1_000, 0.3), (5_000, 0.2)])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_noise_alone_has_no_pattern(size, noise, seed):
    staff = Staff(size, seed)
    assert compared(staff.people, staff.tomorrow(noise)) == {}


def test_a_first_run_is_one_sentence():
    found = patterns_of(night(publish(), "id,site\n1,Lyon\n2,Lyon\n"))
    assert found == {"There was nothing earlier to compare with, so every record is new": {"1", "2"}}


def test_a_flag_that_flips_both_ways_gives_two_sentences():
    before = [{"id": str(number), "active": "yes" if number < 50 else "no"} for number in range(100)]
    after = [{"id": str(number), "active": "yes" if 8 <= number < 56 else "no"} for number in range(100)]
    found = compared(before, after, source=None)
    assert {text: len(ids) for text, ids in found.items()} == {"active yes → no": 8, "active no → yes": 6}


def test_patterns_stay_as_they_were_when_the_base_has_been_removed():
    staff = Staff(200)
    run = nights(publish(hold=False), staff.people, [person for person in staff.people if person["site"] != "Lyon"])
    first = patterns_of(run)
    run.change_sets.get().base.table().path.unlink()
    assert len(first) == 1
    assert patterns_of(run) == first
