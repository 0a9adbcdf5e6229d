"""The causes of deleted records in a report, its patterns and the diagnosis of a held run."""

from django.urls import reverse

from collectorweb.sensitive.marks import mark
from lines.models import Run
from lines.reports.diagnosis.causes import diagnose
from lines.reports.review import review_of
from lines.runs.deletions import Deletions
from tests.lines.reports.support import exported, night, nights, people, publish, report, text_of

PEOPLE = [person | {"kind": "temp" if number < 41 else "staff"} for number, person in enumerate(people(100))]
TODAY = PEOPLE[:-2]
KEEPS_ALL = "function keep() { return true; }\nfunction other() {}"
KEEPS_STAFF = "function keep() { return isStaff(); }\nfunction isStaff() { return dataset.kind == 'staff'; }"


def filtering(script, name="", **settings):
    component = {"id": "only_staff", "type": "script", "on_write": "keep", "name": name}
    return publish(component, line={"script": script}, **settings)


def after_an_edit(**settings):
    """Revision 2 of 3 drops 41 people, and two others have left."""
    night(filtering(KEEPS_ALL, **settings), PEOPLE)
    filtering(KEEPS_STAFF, **settings)
    return night(filtering(f"{KEEPS_STAFF}\nfunction unused() {{}}", **settings), TODAY)


def labels(run):
    return {share.cause.label: len(share.rows) for share in Deletions(run.change_sets.get()).shares}


def test_causes_make_a_pattern_and_a_diagnosis(reviewer):
    run, sentence = after_an_edit(), '41 of 43 were dropped by "only_staff", which revision 2 changed'
    assert run.status == "held"
    dropped, rest = review_of(run.change_sets.get()).folding.patterns
    assert (dropped.text, dropped.count, rest.count) == (sentence, 41, 2)
    cause = diagnose(run)[0]
    assert (cause.evidence, cause.pattern) == ([f"{sentence}."], dropped.id)
    assert sentence in text_of(reviewer.get(run.get_absolute_url()))


def test_the_list_the_page_and_the_export_give_each_record_its_cause(reviewer):
    run = after_an_edit()
    listed = text_of(reviewer.get(report(run, "deleted"), {"cause": "gone"}))
    assert "2 records" in listed
    assert "099 Person 99 Paris staff Gone from the source" in listed
    cause = 'Dropped by "only_staff", which revision 2 changed: keep() returned false.'
    assert f"Why it is deleted{cause}" in text_of(reviewer.get(report(run, "records/0"))).replace(
        "deleted D", "deletedD"
    )
    causes = {row["id"]: row["Cause"] for row in exported(reviewer, report(run))}
    assert (causes["001"], causes["100"]) == (cause, "Gone from the source.")


def test_the_api(api):
    revision = publish(hold=False)
    run = nights(revision, PEOPLE, [PEOPLE[0] | {"id": "900"}, *TODAY[1:]])
    address = reverse("api:changes", args=[run.pk, run.change_sets.get().pk])
    client = api("viewer")
    new, changed_key, *gone = client.get(address).json()["results"]
    assert "cause" not in new
    assert changed_key["cause"] == {
        "kind": "key_changed",
        "component": "",
        "edit": "",
        "text": "Its key changed: a new record has the same other values.",
        "new_key": {"id": "900"},
    }
    assert client.get(address, {"cause": "gone"}).json()["results"] == gone


def test_a_component_that_is_as_it_was_is_not_blamed_on_a_revision():
    night(filtering(KEEPS_STAFF, hold=False), [person | {"kind": "staff"} for person in PEOPLE])
    run = night(filtering(f"{KEEPS_STAFF}\nfunction unused() {{}}", "Only the staff", hold=False), TODAY)
    assert labels(run) == {'Dropped by "Only the staff"': 41, "Gone from the source": 2}


def test_a_component_that_a_revision_added_also_once_the_earlier_run_is_gone():
    first = night(publish(hold=False), PEOPLE)
    run = night(filtering(KEEPS_STAFF, hold=False), PEOPLE)
    assert labels(run) == {'Dropped by "only_staff", which revision 2 added': 41}
    Run.objects.filter(pk=first.pk).delete()
    assert labels(run) == {'Dropped by "only_staff", which revision 2 added': 41}


def test_nothing_is_called_gone_once_the_key_is_made_otherwise():
    def logins(value):
        actions = [{"action": "add", "attribute": "login", "value": value}]
        return publish({"id": "logins", "type": "update", "actions": actions}, unique=["login"], watched=["site"])

    night(logins("a{dataset.id}"), PEOPLE)
    run = night(logins("b{dataset.id}"), PEOPLE)
    assert Deletions(run.change_sets.get()).of(100).text == (
        'The cause is not known: "logins", which revision 2 changed, has a part in the key, '
        "so it may be among the new records."
    )


def test_a_run_from_before_causes_were_noted_says_so(reviewer):
    run = nights(publish(), PEOPLE, TODAY)
    next(run.folder.glob("*.causes.parquet")).unlink()
    page = text_of(reviewer.get(report(run, "deleted")))
    assert "The cause is not known: this run is from before causes were noted." in page
    assert "Gone" not in page


def test_causes_that_would_tell_of_a_sensitive_value_are_hidden(reviewer, signed_in):
    run = after_an_edit()
    pages = [run.get_absolute_url(), report(run), report(run, "deleted"), report(run, "records/0")]
    admin = signed_in("admin")
    assert all("ropped by" in text_of(admin.get(page)) for page in pages)
    mark("kind")
    assert all("ropped by" in text_of(admin.get(page)) for page in pages)
    for text in (text_of(reviewer.get(page)) for page in pages):
        assert "ropped by" not in text
        assert "Gone from" not in text
    assert {row["Cause"] for row in exported(reviewer, report(run))} == {
        "The cause is not known: it would tell of a sensitive value."
    }
