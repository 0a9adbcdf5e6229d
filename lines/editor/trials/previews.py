"""What a macro, condition, function or pattern gives, shown beneath it as it is typed."""

from collections.abc import Iterator

import pyarrow as pa

from collectorweb.declarations.base import Setting
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import counted, listed
from connections.formats.dates import date_pattern
from lines.components.document import Data
from lines.components.filters.route import Route
from lines.editor.trials.records import texts_of
from lines.editor.trials.samples import Sample, sample_at
from lines.editor.trials.sketch import Sketch
from lines.editor.trials.trial import Trial
from lines.engine.checks import syntax_problems
from lines.engine.context import LineContext
from lines.engine.conversion import Notation, convert
from lines.engine.errors import InvalidLine, LineError
from lines.engine.macros import Condition, Function, Macro, Pattern, expand
from lines.engine.schema import Attribute, Type
from lines.engine.step import Step
from lines.engine.values import as_text

_SHOWN_CHARACTERS = 300
_NOT_ON_A_RECORD = ("select_function", "on_read", "on_flush")


def preview(trial: Trial, subject: str, path: list[str | int], kind: str, value: str, test: str) -> Data:
    setting = Setting(tuple(path), Kind[kind.upper()], value)
    definition = Sketch.of(trial.document).definition
    if definition is None or not value:
        return {"text": ""}
    line = LineContext(run := trial.context(), definition, trial.variables(definition))
    if any(syntax_problems(line, [setting])):
        # The field shows that problem already.
        return {"text": ""}
    step = Step(line, Route(id="preview", type="route"))
    try:
        return {"text": _result(trial, step, subject, setting, test)}
    except InvalidLine as error:
        return {"refused": error.problems[0].message}
    finally:
        run.events.close()


def _result(trial: Trial, step: Step, subject: str, setting: Setting, test: str) -> str:
    if setting.kind is Kind.REGEX and test:
        matches = Pattern(step, setting.text).matches(pa.array([test]))[0]
        return f"The test value {'matches' if matches else 'does not match'} the regular expression."
    if setting.kind is Kind.DATE_FORMAT:
        return _date(step, setting.text, test)
    if setting.kind is Kind.LINE_MACRO and "{" in setting.text:
        return f"Gives {_quoted(expand(step.line, setting.text, step.path))}"
    on_records = {Kind.MACRO: _macro, Kind.EXPRESSION: _condition, Kind.FUNCTION: _function}
    if setting.kind not in on_records or setting.path[0] in _NOT_ON_A_RECORD:
        return ""
    try:
        sample = sample_at(trial, subject, setting.path)
    except LineError as error:
        return f"There is no record to try it on. {str(error).splitlines()[0]}"
    result = "No record gets here."
    if len(sample.records):
        step.run.places, step.incoming, step.outgoing = sample.places, sample.schema, sample.schema
        result = on_records[setting.kind](step, sample, setting.text)
    caveats = " ".join(_caveats(trial, sample))
    return f"{result}\n{caveats}" if caveats else result


def _caveats(trial: Trial, sample: Sample) -> Iterator[str]:
    """Every reason why a run could give something else."""
    if sample.read:
        yield f"This is only a sample: the first {sample.read:,} records of the input."
        if not sample.count:
            yield "Deleted and unmatched records are known only from all of it."
    elif len(sample.records) < sample.count:
        yield f"This is only a sample: the first {len(sample.records):,} of the {sample.count:,} records that get here."
    if trial.samples_used:
        yield f"Read from the draft's sample {listed(sorted(trial.samples_used))}, which runs do not read."
    if sample.unfinished:
        yield f"The faulty settings of {listed(sample.unfinished)} were left out."


def _date(step: Step, pattern: str, test: str) -> str:
    zone = step.line.zone
    if not test:
        return f"Now is written {date_pattern(pattern).format(zone.local(zone.instant(step.run.as_of)))}"
    read = convert(pa.array([test]), Attribute("test", Type.DATE), Notation(zone, pattern))
    return read.errors.get(0) or f"The test value is read as {as_text(read.column, zone)[0].as_py() or 'empty'}"


def _macro(step: Step, sample: Sample, macro: str) -> str:
    _, values = Macro(step, macro).evaluate(sample.records.slice(0, 1), Attribute("result", multivalued=True))
    return f"{_position_of_first_record(sample)} gives {_quoted(values[0].as_py())}"


def _condition(step: Step, sample: Sample, condition: str) -> str:
    _, true = Condition(step, condition).evaluate(sample.records)
    share = f"It is true for {int(true.sum())} of {counted(len(true), 'record')}."
    return f"{_position_of_first_record(sample)} gives {'true' if true[0] else 'false'}. {share}"


def _function(step: Step, sample: Sample, name: str) -> str:
    function = Function(step, name)
    record = sample.records.slice(0, 1).conform(function.extend(sample.schema))
    changed, kept = function.call(record)
    before, after = (next(texts_of(batch, step.line.zone)) for batch in (record, changed))
    effects = [
        f"sets {key} to {_quoted(after.get(key))}" for key in before | after if before.get(key) != after.get(key)
    ]
    effects += [] if kept[0] else ["returns false"]
    return (
        f"{_position_of_first_record(sample)}: it {', '.join(effects) or 'changes nothing, and does not return false'}."
    )


def _position_of_first_record(sample: Sample) -> str:
    return sample.places.describe(sample.records, 0)


def _quoted(value: str | list[str] | None) -> str:
    values = [value] if isinstance(value, str) else value or []
    text = ", ".join(f"“{item or ''}”" for item in values) if any(values) else "an empty value"
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
