"""A draft that reads otherwise is replayed truthfully, or is told which input is missing."""

import gzip
import os
from datetime import timedelta
from typing import Literal

import openpyxl
import pyarrow as pa
import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from connections.models import Connection
from lines.components import REGISTRY
from lines.engine.batch import Batch
from lines.engine.component import Source
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Feed
from lines.models import Snapshot
from replays.models import KeptContent, KeptRun
from tests.connections.support import chain, ldap_settings, people, source, sqlite, stored, target
from tests.ledger.support import load
from tests.replays.support import MONDAY, STAFF, edited
from tests.servers import Slapd
from tests.web_servers import WebServer


def csv(path="hr.csv", **settings):
    return {"type": "csv_source", "path": path, **settings}


def missing(result):
    assert result.verdict == "unknown", result
    return result.error


def counts(result):
    [part] = result.parts
    return part.gained, part.missed, part.changed


def test_a_file_is_read_again_in_the_drafts_way(stage):
    stage.write("hr.csv.gz", gzip.compress("id;name,city\n1;Zoë,Oslo\n".encode()))
    run = stage.run(chain(csv("hr.csv.gz", separator=";")))
    (stage.files / "hr.csv.gz").unlink()
    [part] = stage.replay(run, chain(csv("hr.csv.gz", separator=",", encoding="cp1252"))).parts
    assert ("id;name", "", "1;ZoÃ«") in stage.rows(part)[0]
    assert counts(stage.replay(run, chain(csv("hr.csv.gz", separator=";", query="FROM dataset WHERE false")))) == (
        0,
        1,
        0,
    )


def test_every_file_that_the_run_did_not_read_is_named_though_it_is_there_now(stage):
    for name in ("hr.csv", "other.csv", "teams.csv"):
        stage.write(name, MONDAY)
    run = stage.run(chain(csv()))
    draft = chain(csv("other.csv"), {"type": "join", "secondary": "teams", "keys": [{"main": "id", "secondary": "id"}]})
    draft["components"].append({"id": "teams", **csv("teams.csv")})
    draft["transitions"].append({"from": "teams", "to": "c2"})
    assert missing(stage.replay(run, draft)).splitlines() == [
        f'The file other.csv, which "c1" reads, was not kept: run {run.pk} did not read it.',
        f'The file teams.csv, which "teams" reads, was not kept: run {run.pk} did not read it.',
    ]
    assert "by that pattern" in missing(stage.replay(run, chain(csv("h*.csv"))))


def test_wildcards_and_ages_are_as_the_run_found_them(stage):
    for hours, name in ((30, "hr-1.csv"), (5, "hr-2.csv")):
        stage.write(name, MONDAY)
        os.utime(stage.files / name, ((timezone.now() - timedelta(hours=hours)).timestamp(),) * 2)
    run = stage.run(chain(csv("hr-*.csv", files="newest")))
    stage.write("hr-3.csv", "id\n9\n")
    assert stage.replay(run, chain(csv("hr-*.csv", files="newest", max_age_hours=6))).verdict == "same"
    assert "age of 5.0 hours" in stage.replay(run, chain(csv("hr-2.csv", max_age_hours=4))).error
    assert "The file hr-1.csv" in missing(stage.replay(run, chain(csv("hr-*.csv", files="all"))))


def test_a_heading_is_spelt_as_it_was_then(stage):
    stage.write("hr.csv", "ID,Name\n1,Ada\n")
    first = stage.run(chain(csv()))
    stage.write("hr.csv", "id,name\n1,Ada\n")
    second = stage.run(chain(csv()))
    first.schemas = {}
    first.save()
    assert [stage.replay(run).verdict for run in (first, second)] == ["same", "same"]


def test_lines_that_are_called_for_each_record(stage):
    stage.write("hr.csv", MONDAY)
    for team in ("red", "blue"):
        stage.write(f"{team}.csv", f"id\n{team}\n")
    out = {"type": "file_target", "path": "out-{config.id}.csv"}
    stage.publish(chain(csv("{config.team}.csv"), out, id="team", variables={"team": "red", "id": ""}))

    def top(team):
        return chain(csv(), {"type": "line_call", "line": "team", "variables": {"team": team, "id": "{dataset.id}"}})

    run = stage.run(top("{dataset.team}"))
    assert stage.replay(run).verdict == "same"
    assert stage.replay(run, top("red")).verdict == "differs"
    assert "green.csv" in missing(stage.replay(run, top("green")))


@pytest.fixture
def database(stage, tmp_path):
    path = tmp_path / "hr.db"
    rows = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i, i * 1.5, 'p' || i FROM n"
    )
    sqlite(
        path, "CREATE TABLE people (id, pay, name)", "CREATE TABLE copy (id, pay, name)", f"INSERT INTO people {rows}"
    )
    stored("HR", "sql", url=f"sqlite:///{path}", tables=[{"name": name, "table": name} for name in ("people", "copy")])
    return path


def test_a_database_is_neither_read_nor_written(stage, database):
    writing = target("HR_copy", keys=["id"])
    run = stage.run(chain(source("HR_people", ignored_columns=["pay"]), writing, end=""))
    database.unlink()
    assert stage.replay(run).verdict == "same"
    declared = {"attributes": [{"name": "pay", "type": "Number"}], "decimal_mark": ","}
    [part] = stage.replay(run, chain(source("HR_people", **declared), writing, end="")).parts
    assert stage.rows(part)[0] == ("changed", "HR_people, row 1", ("pay", "", "1.5"))
    assert 'The table HR_copy of the connection "HR"' in missing(stage.replay(run, chain(source("HR_copy"))))
    assert not database.exists()


def test_a_table_that_was_read_in_part_does_not_end_early(stage, database, monkeypatch):
    monkeypatch.setattr("connections.drivers.sql_reading._CHUNK_ROWS", 1)
    run = stage.run(chain(source("HR_people", limit=2)))
    assert stage.replay(run).verdict == "same"
    assert counts(stage.replay(run, chain(source("HR_people", limit=1)))) == (0, 1, 0)
    assert "read only the start of it" in missing(stage.replay(run, chain(source("HR_people"))))


def test_a_join_with_no_cache_is_asked_other_questions(stage, database):
    def line(key):
        document = chain(csv(), {"type": "join", "secondary": "pay", "cache": False, "attributes": [{"from": "pay"}]})
        query = f"SELECT pay FROM dataset WHERE id = {key}"
        document["components"].append({"id": "pay", **source("HR_people", query=query)})
        document["transitions"].append({"from": "pay", "to": "c2"})
        return document

    stage.write("hr.csv", "id,boss\n1,3\n")
    run = stage.run(line("param.id"))
    database.unlink()
    assert stage.replay(run).verdict == "same"
    assert stage.rows(stage.replay(run, line("param.boss")).parts[0])[0][-1] == ("pay", "1.5", "4.5")


def test_only_those_who_may_use_a_connection_replay_what_it_gave(stage, database):
    run, editor = stage.run(chain(source("HR_people"))), User.objects.create_user("ed")
    assert "is not granted to you" in stage.replay(run, author=editor).error
    Connection.objects.get().delete()
    assert stage.replay(run).verdict == "same"


def test_a_connections_file_is_read_with_its_settings_of_then(stage, tmp_path):
    (tmp_path / "hr").mkdir()
    (tmp_path / "hr/people.csv").write_text(MONDAY)
    only_red = {"type": "WhereValue", "column": "team", "operator": "Equals", "value": "red"}
    connection = stored("HR", "csv", only_red, path=str(tmp_path / "hr"))
    run = stage.run(chain(source("HR_people")))
    (tmp_path / "hr/people.csv").unlink()
    connection.transformations = []
    connection.save()
    assert (run.records, stage.replay(run).verdict) == (2, "same")
    assert counts(stage.replay(run, chain(source("HR_people", skip=1, required_columns=["team"])))) == (0, 1, 0)


def test_another_sheet_of_a_kept_workbook(stage, tmp_path):
    book = openpyxl.Workbook()
    for sheet, name in ((book.active, "Ada"), (book.create_sheet("Other"), "Bob")):
        sheet.append(["name"])
        sheet.append([name])
    book.save(tmp_path / "hr.xlsx")
    stored("HR", "excel", path=str(tmp_path / "hr.xlsx"))
    run = stage.run(chain(source("HR_Sheet")))
    (tmp_path / "hr.xlsx").unlink()
    assert stage.replay(run).verdict == "same"
    assert counts(stage.replay(run, chain(source("HR_Other")))) == (0, 0, 1)


def test_a_web_api_is_not_asked_again(stage):
    with WebServer(lambda asked: [{"id": 1, "mails": [{"kind": "work", "to": "a@x.test"}]}]) as server:
        stored(
            "API", "http", base_url=server.url, ca_certificate=server.certificate, tables=[{"name": "u", "path": "/u"}]
        )
        run = stage.run(chain(source("API_u"), {"type": "data_filter", "unique": ["id"]}))
        server.asked.clear()
        assert (stage.replay(run).verdict, server.asked) == ("same", [])


def test_a_directory_and_its_plan_target_need_no_server(stage):
    def line(title, **settings):
        action = {"action": "set", "values": {"title": "{job()}"}}
        changing = {"type": "ldap_target", "connection": "Dir", "entry": "{dataset.dn}", "actions": [action]}
        return chain(source("Dir_people", **settings), changing, script=f"function job() {{ return '{title}'; }}")

    with Slapd(people(2)) as slapd:
        bounds = {"allowed_subtrees": [Slapd.BASE], "allowed_attributes": ["title"], "allowed_operations": ["set"]}
        stored("Dir", "ldap", **ldap_settings(slapd, allow_changes=True, **bounds))
        run = stage.run(line("clerk"))
    assert stage.replay(run).verdict == "same"
    [part] = stage.replay(run, line("boss")).parts
    assert (part.kind, stage.rows(part)[0][-1]) == ("wishes", ("values", '{"title": ["clerk"]}', '{"title": ["boss"]}'))
    assert "other passwords" in missing(stage.replay(run, line("clerk", attributes=[{"name": "userPassword"}])))


def test_the_ledger_is_as_the_run_had_it(stage):
    def query(sql):
        return chain({"type": "ledger_query", "sql": sql})

    load("identity", "id,surname 1,Ada 2,Bob")
    reading, asking = (
        chain({"type": "ledger_source", "concept": "identity"}),
        query("SELECT id FROM identities ORDER BY 1"),
    )
    stage.write("hr.csv", MONDAY)
    runs = [stage.run(line) for line in (reading, asking, chain(csv()))]
    load("identity", "id,surname 1,Ada 2,Bob 3,Cy")
    assert [stage.replay(run).verdict for run in runs] == ["same"] * 3
    assert counts(stage.replay(runs[1], query("SELECT id FROM identities WHERE id > '1'")))[:2] == (0, 1)
    assert stage.replay(runs[2], reading).parts[0].after == 2
    for draft in (query("SELECT id FROM findings"), chain({"type": "finding_source"})):
        assert "had no source with these settings" in missing(stage.replay(runs[1], draft))


def test_a_load_that_a_draft_no_longer_has(stage):
    stage.write("hr.csv", MONDAY)
    run = stage.run(
        loading := chain(csv(), {"type": "ledger_target", "concept": "identity", "fields": {"id": "id"}}, end="")
    )
    run = stage.run(loading)
    assert stage.replay(run).verdict == "same"
    assert "no longer has a ledger target" in stage.replay(run, chain(csv(), end="")).holds_after[0]


class Phone(Source, title="Phone book"):
    """Stands for a plug-in's source, which asks a system of its own about each record."""

    type: Literal["phone_book"]

    def prepare(self, step):
        return PhoneCalls()

    def expected_schema(self, step):
        return PhoneCalls.schema


class PhoneCalls(Feed):
    schema = Schema((Attribute("phone"),))
    made = 0

    def read(self, parameters):
        PhoneCalls.made += 1
        yield Batch.blank(1).put("phone", pa.array([f"{parameters['id'][0]}-{PhoneCalls.made}"]))


def test_a_plug_ins_lookups_are_kept_one_by_one(stage, monkeypatch):
    def line(**settings):
        document = chain(
            csv(**settings), {"type": "join", "secondary": "book", "cache": False, "attributes": [{"from": "phone"}]}
        )
        document["components"].append({"id": "book", "type": "phone_book"})
        document["transitions"].append({"from": "book", "to": "c2"})
        return document

    monkeypatch.setitem(REGISTRY._paths, "phone_book", f"{__name__}.Phone")
    stage.write("hr.csv", MONDAY)
    run, made = stage.run(line(limit=2)), PhoneCalls.made
    assert stage.replay(run).verdict == "same"
    assert counts(stage.replay(run, line(skip=1, limit=1))) == (0, 1, 0)
    assert "did not look up this record" in missing(stage.replay(run, line()))
    assert PhoneCalls.made == made


@pytest.mark.parametrize("harm", ["cut", "altered", "removed"])
def test_a_damaged_copy_is_named_and_the_next_run_stores_a_new_one(stage, harm):
    stage.write("hr.csv", MONDAY)
    run = stage.run(line := chain(csv(), end=""))
    path = KeptContent.objects.get().path
    content = path.read_bytes()
    path.unlink()
    if harm != "removed":
        path.write_bytes(content[:60] if harm == "cut" else content[:-1] + bytes([content[-1] ^ 1]))
    assert missing(stage.replay(run)).startswith('The file hr.csv, which "c1" reads, was not kept: its copy is ')
    assert stage.replay(stage.run(line)).verdict == "same"


def test_a_removed_base_is_never_taken_for_a_first_run(stage):
    run = stage.two_nights()
    Snapshot.objects.filter(pk=run.change_sets.get().base_id).update(removed_at=timezone.now())
    assert missing(stage.replay(run)).startswith('The base of "diff" was not kept')


def test_a_run_of_an_earlier_release(stage):
    run = stage.two_nights()
    KeptRun.objects.all().delete()
    named, why = missing(stage.replay(run, edited(STAFF, "out.csv", "new.csv"))).splitlines()
    assert (named, "earlier release" in why) == ('The file hr.csv, which "hr" reads, was not kept.', True)


def test_findings_are_those_that_the_run_was_handed(stage, monkeypatch):
    handed = [{"finding": "7.0", "id": "ann", "access_name": ["Payroll", "VPN"]}]
    monkeypatch.setattr("findings.fixing.source._of_the_run", lambda number: handed)
    monkeypatch.setattr("findings.fixing.source._record", dict)
    run = stage.run(chain({"type": "finding_source"}))
    handed.clear()
    assert (run.records, stage.replay(run).verdict) == (1, "same")
    assert counts(stage.replay(run, chain({"type": "finding_source", "skip": 1}))) == (0, 1, 0)
