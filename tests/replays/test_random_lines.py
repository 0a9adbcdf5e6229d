"""Replays of random lines. Set `RANDOM_LINES` and `RANDOM_SEED` to look further."""

import os

from django.db import transaction
from hypothesis import HealthCheck, Phase, given, seed, settings

from tests.lines.engine import random_lines
from tests.lines.engine.support import _csv_text
from tests.lines.engine.test_batch_sizes import expected, text_of

random_cases = settings(
    max_examples=int(os.environ.get("RANDOM_LINES", 6)),
    suppress_health_check=list(HealthCheck),
    deadline=None,
    phases=[Phase.generate],
)


def second_night(stage, drawn, yesterday, today):
    document, called, _ = drawn
    stage.write("lookup.csv", _csv_text(random_lines.LOOKUP))
    for other in called.values():
        stage.publish(other)
    for rows in (yesterday, today):
        stage.write("in.csv", text_of(rows))
        run = stage.run(document, force=True)
    for path in stage.files.iterdir():
        path.unlink()
    return run


@seed(int(os.environ.get("RANDOM_SEED", 1)))
@random_cases
@given(random_lines.lines(), random_lines.tables, random_lines.tables)
def test_an_unchanged_line_differs_in_nothing(stage, drawn, yesterday, today):
    with transaction.atomic():
        result = stage.replay(second_night(stage, drawn, yesterday, today))
        assert (result.verdict, result.parts, result.error) == ("same", [], "")
        transaction.set_rollback(True)


def test_a_change_is_noticed_whenever_the_naive_interpreter_gives_something_else(stage):
    noticed = []

    @seed(int(os.environ.get("RANDOM_SEED", 2)))
    @random_cases
    @given(random_lines.lines(), random_lines.tables, random_lines.tables)
    def check(drawn, yesterday, today):
        document, called, _ = drawn

        def outcome(rows):
            expected(document, called, yesterday, bases := {})
            return expected(document, called, rows, bases)

        with transaction.atomic():
            run = second_night(stage, drawn, yesterday, today)
            for change, rows in (({"skip": 1}, today[1:]), ({"limit": 2}, today[:2])):
                source, *others = document["components"]
                result = stage.replay(run, document | {"components": [source | change, *others]})
                # The interpreter's events have positions, which `skip` does not shift.
                if outcome(rows)[:2] != outcome(today)[:2]:
                    assert result.verdict == "differs"
                    noticed.append(change)
                elif rows == today:
                    assert result.verdict == "same"
            transaction.set_rollback(True)

    check()
    assert len(noticed) >= 3
