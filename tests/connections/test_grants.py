import pytest

from collectorweb.declarations.fields import Kind
from collectorweb.dependants import uses_of
from lines.models import Line
from tests.connections.support import chain, publish, run, source, stored, target

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture
def payroll(tmp_path):
    (tmp_path / "pay.csv").write_text("id\n1\n")
    return stored("Pay", "csv", path=str(tmp_path))


def calling(line, **settings):
    return chain({"type": "line_source", "line": line, **settings}, id="top")


def test_an_editor_needs_the_grant_and_the_role(payroll, signed_in):
    eve, line = signed_in("editor", name="eve").user, chain(source("pay_pay"))
    assert "not granted to eve" in run(line, eve).error
    payroll.editors.add(eve)
    assert run(line, eve).output == [{"id": "1"}]
    eve.groups.clear()
    assert "not granted to eve" in run(line, eve).error
    assert run(line, signed_in("admin").user).output == [{"id": "1"}]


def test_writing_needs_the_grant_too(payroll, signed_in, tmp_path):
    eve = signed_in("editor", name="eve").user
    stored("Own", "csv", path=str(tmp_path)).editors.add(eve)
    assert "not granted to eve" in run(chain(source("Own_pay"), target("Pay_out", keys=["id"])), eve).error
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("reading", [source("PAY_pay"), {"type": "csv_source", "connection": "Dir", "path": "pay.csv"}])
def test_a_called_line_does_not_borrow_its_callers_grants(payroll, signed_in, tmp_path, reading):
    eve, admin = signed_in("editor", name="eve").user, signed_in("admin").user
    folder = stored("Dir", "folder", path=str(tmp_path))
    publish(chain(reading, id="part"), eve)
    assert 'not granted to eve, who published the called line "part"' in run(calling("part"), admin).error
    eve.connections.add(payroll, folder)
    assert run(calling("part"), admin).output == [{"id": "1"}]


def test_a_called_line_does_not_lend_its_grants(payroll, signed_in):
    publish(chain(source("Pay_pay"), id="part"), signed_in("admin").user)
    assert "not granted to eve" in run(calling("part"), signed_in("editor", name="eve").user).error


def test_a_called_lines_author_needs_no_grant_for_what_only_the_caller_names(payroll, signed_in):
    publish(chain({"type": "input_source"}, id="part"), signed_in("editor").user)
    line = chain(source("Pay_pay"), {"type": "line_call", "line": "part"}, target("Pay_out", keys=["id"]))
    assert run(line, signed_in("admin").user).status == "succeeded"


def test_uses_are_found_in_drafts_revisions_and_pinned_calls():
    old = publish(chain(source("Old_a"), id="part"))
    publish(chain(source("Forgotten_a"), id="part"))
    publish(chain(source("New_a"), target("New_b", keys=["id"]), id="part"))
    publish(calling("part", revision=old.hash))
    Line.objects.get(pk="part").replace_draft(chain(source("Next_a"), id="part"))
    assert {name: [(use.name, use.how) for use in found] for name, found in uses_of(Kind.CONNECTION).items()} == {
        "new": [("part", "reads New_a (published)"), ("part", "writes New_b (published)")],
        "next": [("part", "reads Next_a (draft)")],
        "old": [("part", 'reads Old_a (revision 1, which "top" calls)')],
    }


def test_a_waiting_delivery_is_a_use(payroll, tmp_path):
    stored("Gone", "csv", path=str(tmp_path / "unmounted"))
    waiting = run(chain(source("Pay_pay"), target("Gone_out", keys=["id"])))
    publish(chain(source("Pay_pay")))
    assert [(use.url, use.how) for use in uses_of(Kind.CONNECTION)["gone"]] == [
        (f"/runs/{waiting.pk}/", "has yet to deliver Gone_out (upsert)")
    ]
