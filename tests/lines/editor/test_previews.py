"""A preview is worked out on the records that a run would bring to its field."""

import json
import shutil
from collections import defaultdict

import pytest
from django.utils import timezone

from lines.components.document import LineFile
from lines.editor.trials import samples
from lines.editor.trials.records import texts_of
from lines.editor.trials.trial import Trial
from lines.engine.flow import Flow
from lines.engine.zones import Zone
from lines.runs.publishing import import_line
from lines.runs.uploads import store_upload
from tests.lines.components.test_examples import EXAMPLES, LINES
from tests.lines.editor.support import MONDAY, TUESDAY
from tests.lines.views.support import publish, run_on

pytestmark = pytest.mark.usefixtures("in_this_process")

FORKS = """\
format: 1
id: forks
start: people
components:
  - {id: people, type: csv_source, path: hr-monday.csv, follow_one_link: true}
  - {id: first, type: route}
  - {id: second, type: route}
  - {id: rest, type: update, actions: [{action: add, attribute: seen, value: "yes"}]}
  - {id: all, type: route}
transitions:
  - {from: people, to: first, condition: "dataset.id == '1001'"}
  - {from: people, to: second, condition: "dataset.id < '1004'"}
  - {from: people, to: rest}
  - {from: rest, to: all, condition: "dataset.id != '1005'"}
  - {from: second, to: all}
"""
COUNTING = FORKS.replace("follow_one_link: true", "name: People").replace("dataset.id == '1001'", "next() > 0")
COUNTING = (
    COUNTING.replace('value: "yes"', 'value: "{next()}"') + "script: 'let n = 0; function next() { return ++n; }'"
)
RUNNABLE = {name: text for name, text in LINES.items() if not LineFile.parse(text.encode()).definition().takes_input}


def preview(desk, subject, value, kind="expression"):
    return desk.post("preview", subject=subject, path=json.dumps(["condition"]), kind=kind, value=value)["text"]


@pytest.mark.parametrize("text", [*RUNNABLE.values(), FORKS, COUNTING], ids=[*RUNNABLE, "forks", "counting"])
def test_each_components_preview_has_the_rows_of_a_run(transactional_db, signed_in, monkeypatch, tmp_path, text):
    for name in LINES.keys() - RUNNABLE.keys():
        import_line(LineFile.parse(LINES[name].encode()), None)
    if "line: hr-changes" in text:
        publish(LINES["hr-changes"])
    line, user, zone, now = publish(text), signed_in("editor").user, Zone("UTC"), timezone.now()
    shutil.copytree(EXAMPLES, line.uploads)
    monkeypatch.setattr(timezone, "now", lambda: now)
    entered, enter = defaultdict(list), Flow._enter

    def watched(flow, step, batch):
        entered[step.path] += texts_of(batch, zone)
        return enter(flow, step, batch)

    monkeypatch.setattr(Flow, "_enter", watched)
    names = [item.id for item in LineFile.parse(text.encode()).definition().components if item.family != "source"]
    for night in ("first", "second"):
        trial = Trial(line, user, line.draft(), tmp_path)
        found = {name: samples.sample_at(trial, f"component:{name}", ("actions", 0)) for name in names}
        previews = {name: list(texts_of(sample.records, zone)) for name, sample in found.items()}
        entered.clear()
        assert run_on(line, None).status == "succeeded"
        assert previews == {name: entered[name] for name in names}, night
        assert any(previews.values()) or not names
        shutil.copy(EXAMPLES / "hr-tuesday.csv", line.uploads / "hr-monday.csv")


def test_a_preview_follows_the_condition_of_the_incoming_transition(desk):
    desk.save("transition:0", condition="dataset.id == '2'")
    assert preview(desk, "component:diff", "{dataset.name}", "macro") == "hr.csv, line 3 gives “Bob”"


def test_a_preview_follows_the_file_and_the_base_at_once(transactional_db, desk):
    assert preview(desk, "transition:2", "true").endswith("3 of 3 records.")
    run_on(desk.line, MONDAY)
    assert preview(desk, "transition:2", "true") == "No record gets here."
    store_upload(desk.line, "hr.csv", [TUESDAY])
    assert preview(desk, "transition:2", "true").endswith("2 of 2 records.")
    assert "Cy" in preview(desk, "component:leavers", "{dataset.name}", "macro")


def test_a_preview_of_part_of_the_input_says_so(desk, monkeypatch):
    monkeypatch.setattr(samples, "FIRST_RECORDS", 2)
    assert preview(desk, "transition:1", "true").endswith("only a sample: the first 2 records of the input.")
    desk.save("transition:0", condition="dataset.id == '3'")
    assert preview(desk, "transition:1", "true") == "hr.csv, line 4 gives true. It is true for 1 of 1 record."


def test_a_preview_names_the_unfinished_components_before_it_and_ignores_those_after(desk):
    desk.save("component:diff", unique__0="")
    assert "\n" not in preview(desk, "transition:1", "true")
    desk.save("component:tidy", actions__1__rename__new_name="")
    assert preview(desk, "transition:1", "true").endswith("The faulty settings of tidy were left out.")
