import pytest

from lines.reports.diagnosis.causes import diagnose
from lines.runs.commit import reject
from tests.lines.reports.noise import SOURCE, Staff
from tests.lines.reports.support import night, nights, publish, text_of


@pytest.fixture
def staff():
    return Staff(600)


def causes_of(run):
    assert run.status == "held"
    return {cause.title: " ".join(cause.evidence) for cause in diagnose(run)}


def held(*inputs, **settings):
    return causes_of(nights(publish(source=SOURCE, **settings), *inputs))


def test_a_file_that_was_cut_short(staff):
    ((title, evidence),) = held(staff.people, staff.tomorrow(0.02)[:300]).items()
    assert title == "The file is much smaller than usual"
    assert "50% of the" in evidence
    assert "deleted records stood at the very end of the last input" in evidence


def test_a_file_with_records_missing_all_over_is_not_said_to_be_cut_off(staff):
    ((title, evidence),) = held(staff.people, staff.tomorrow(0.02)[::2]).items()
    assert title == "The file is much smaller than usual"
    assert "very end" not in evidence


def test_a_file_is_measured_against_those_of_other_dates(staff):
    line = publish(source={"path": "{config.input}"}, line={"variables": {"input": ""}})
    night(line, staff.people, "hr-0101.csv", variables={"input": "hr-0101.csv"})
    run = night(line, staff.people[:150], "hr-0102.csv", variables={"input": "hr-0102.csv"})
    assert causes_of(run)["The file is much smaller than usual"].startswith("hr-0102.csv has")


@pytest.mark.parametrize(
    ("old", "new", "how"),
    [
        (str, lambda key: key.lstrip("0"), "without their leading zeros"),
        (lambda key: key.lstrip("0"), str, "with leading zeros"),
        ("ab{}".format, "AB{}".format, "in another letter case"),
        (str, "EMP-{}".format, 'with the prefix "EMP-"'),
        ("CORP\\{}".format, str, 'without the prefix "CORP\\"'),
        (str, "{}.0".format, 'with the suffix ".0"'),
        ("FR{}".format, "EU{}".format, "with another prefix"),
        ("A {}".format, "A{}".format, "with other spaces"),
    ],
)
def test_keys_in_another_form(staff, old, new, how):
    after = staff.tomorrow(0.02)
    stayed = len({person["id"] for person in staff.people} & {person["id"] for person in after})
    causes = held([p | {"id": old(p["id"])} for p in staff.people], [p | {"id": new(p["id"])} for p in after])
    assert list(causes) == ["The key id changed its form"]
    assert f"{stayed} of the 600 deleted records are among the new ones {how}." in causes["The key id changed its form"]


def test_one_part_of_a_key_in_another_form(staff):
    causes = held(staff.people, [p | {"id": p["id"].lstrip("0")} for p in staff.tomorrow(0.02)], unique=["site", "id"])
    assert list(causes) == ["The key id changed its form"]


def test_the_same_numbers_on_other_people_are_not_respelt_keys(staff):
    strangers = [staff.person(id=f"X{person['id']}") for person in staff.people]
    assert held(staff.people, strangers) == {}


def test_a_whole_group_is_missing(staff):
    causes = held(staff.people, [person for person in staff.tomorrow(0.02) if person["site"] != "Berlin"])
    assert next(iter(causes)) == "One whole group is missing"
    assert "deleted have site = Berlin" in causes["One whole group is missing"]


def test_half_of_a_group_is_not_a_whole_group(staff):
    gone = staff.some(70, site="Paris")
    assert held(staff.people, [person for person in staff.tomorrow(0.02) if person["id"] not in gone]) == {}


def test_a_column_went_blank(staff):
    causes = held(staff.people, [person | {"site": ""} for person in staff.tomorrow(0.02)])
    assert causes == {"The column site went blank": "site is empty on 588 of the 600 records that had it."}


def renamed(people, old, new):
    return [{new if name == old else name: value for name, value in person.items()} for person in people]


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_column_was_renamed(staff, noise):
    causes = held(staff.people, renamed(staff.tomorrow(noise), "site", "location"))
    assert list(causes) == ["The column site was renamed to location"]
    assert "location now has the value that site had" in causes["The column site was renamed to location"]


def test_a_column_is_gone_and_another_is_not_its_heir(staff):
    after = [person | {"floor": "1"} for person in renamed(staff.tomorrow(0.02), "site", "floor")]
    causes = held(staff.people, after)
    assert list(causes) == ["The column site is gone"]
    assert "The header now also has floor." in causes["The column site is gone"]


def test_the_file_equals_an_older_one(staff):
    grown = staff.tomorrow(0.02) + [staff.person() for _ in range(70)]
    causes = held(staff.people, grown, staff.people)
    assert list(causes) == ["The file equals an older one"]
    assert "Approving would undo the changes that later runs have brought." in causes["The file equals an older one"]


def test_the_file_equals_one_that_was_rejected(staff):
    line = publish()
    reject(nights(line, staff.people, staff.people[:100]), None, "Cut short.")
    assert "That run was rejected." in causes_of(night(line, staff.people[:100]))["The file equals an older one"]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("noise", [0.12, 0.4])
def test_noise_alone_has_no_cause_and_the_page_says_so(reviewer, seed, noise):
    staff = Staff(600, seed)
    run = nights(publish(source=SOURCE), staff.people, staff.tomorrow(noise))
    assert causes_of(run) == {}
    assert "None of the usual causes fits" in text_of(reviewer.get(run.get_absolute_url()))


def test_the_page_gives_the_evidence_and_examples(reviewer):
    before = [{"id": f"{number:04}", "name": f"n{number}"} for number in range(1, 30)]
    run = nights(publish(), before, [person | {"id": person["id"].lstrip("0")} for person in before])
    page = text_of(reviewer.get(run.get_absolute_url()))
    assert "29 of these pairs agree in every watched attribute. For example: 0001 → 1, 0002 → 2, 0003 → 3" in page
    assert "None of the usual causes" not in page
