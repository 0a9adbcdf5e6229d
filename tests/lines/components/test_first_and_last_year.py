"""Systems write "since always" and "until further notice" as dates in the years 1 and 9999."""

import pytest

from tests.lines.components.test_join import joining
from tests.lines.engine.support import add, chain, update
from tests.lines.reports.support import exported, nights, publish, report, text_of

DATES = [
    "0001-01-01",
    "0001-01-01T00:00:01",
    "0001-01-01T00:00:00Z",
    "0001-01-01T00:00:00+05:30",
    "9999-12-31",
    "9999-12-31T23:59:59",
]
DATES += ["9999-12-31T23:59:59.999Z", "9999-12-31T23:59:59-12:00", "0001-01-01T00:00:00+14:00"]
AT = [{"name": "at", "type": "Date"}]


@pytest.fixture(params=["America/New_York", "Asia/Tokyo"])
def run(bench, request):
    text = "id,at\n" + "".join(f"{number},{date}\n" for number, date in enumerate(DATES))

    def through(*filters, source=None, **settings):
        result = bench.run(
            chain(source or bench.source(text, attributes=AT, **settings), *filters, time_zone=request.param)
        )
        assert [event.message for event in result.events] == []
        return result

    return through


@pytest.mark.parametrize(("name", "kind"), [("out.csv", "csv"), ("out.jsonl", "json")])
def test_they_are_read_back_from_a_written_file(bench, run, name, kind):
    written = run({"type": "file_target", "path": name})
    bench.write("back", written.files[name])
    assert run(source={"type": f"{kind}_source", "path": "back", "attributes": AT}).records == written.records


def test_they_pass_through_javascript(run):
    actions = [add("copy", "{new Date(+dataset.at)}", type="Date"), add("read", "{dataset.at}")]
    result = run(update(*actions, add("again", "{dataset.read.toString()}", type="Date")))
    assert result.column("copy") == result.column("again") == result.column("at")


def test_they_pass_through_a_query(run):
    assert run(query="SELECT id, at FROM dataset").records == run().records


def test_they_are_keys_and_values_of_a_comparison(run):
    diff = {"id": "diff", "type": "data_filter", "unique": ["id", "at"]}
    assert run(diff).changes == {"diff": {"new": len(DATES)}}
    assert run(diff).changes == {"diff": {"unchanged": len(DATES)}}


def test_they_are_written_as_generalized_times(bench, run):
    column = {"attribute": "at", "format": "generalized"}
    written = run({"type": "file_target", "path": "out.csv", "columns": [column]})
    back = bench.source(written.files["out.csv"], id="back", attributes=[AT[0] | {"format": "generalized"}])
    assert run(source=back).column("at") == written.column("at")


def test_another_zones_first_and_last_moment_keep_their_offset(bench):
    dates = ["0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-05:00"]
    result = bench.run(
        chain(bench.source("\n".join(["at", *dates]), attributes=AT), update(add("text", "{dataset.at}")))
    )
    assert result.column("at") == result.column("text") == dates
    assert result.context.corrections == {"numbers and dates that it could not read"}


def test_a_workbook_keeps_their_days(bench, run):
    bench.write("back", run({"type": "file_target", "path": "out.xlsx"}).files["out.xlsx"])
    days = [text[:10] for text in run(source={"type": "excel_source", "path": "back"}).column("at")]
    assert days == [date[:10] for date in DATES]


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_reports_show_them(signed_in, home, zone):
    client, revision = signed_in("reviewer"), publish(source={"attributes": AT}, line={"time_zone": zone})
    before = [{"id": number, "at": "0001-01-01T00:00:00+14:00"} for number in range(12)]
    run = nights(revision, before, [record | {"at": "9999-12-31T23:59:59-12:00"} for record in before])
    text_of(client.get(report(run)))
    for page in (text_of(client.get(report(run, "changed") + "?sort=at")), str(exported(client, report(run)))):
        assert "0001-01-01T00:00:00+14:00" in page
        assert "9999-12-31T23:59:59-12:00" in page


def test_a_join_looks_them_up(bench):
    text = "name,at\n" + "".join(f"{number},{date}\n" for number, date in enumerate(DATES))
    source = {"attributes": AT, "query": "FROM dataset WHERE dataset.at = param.at"}
    document = joining(bench, text.replace("name", "id"), text, source, zone="America/New_York", cache=False)
    document["components"][0]["attributes"] = AT
    result = bench.run(document)
    assert result.column("name") == result.column("id")
