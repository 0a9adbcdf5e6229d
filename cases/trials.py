"""What the editor's sandbox does for cases."""

from dataclasses import asdict

from cases.declaration import UNFINISHED, Case, Night
from cases.documents import case_data
from cases.expecting import with_results
from cases.playing import Player
from cases.recording import Recorder
from cases.results import results_of
from lines.components.document import Data, definition_of
from lines.editor.trials.trial import Trial
from lines.engine.execution import execute
from lines.engine.tracing import Trace


def test(trial: Trial, cases: list[Data]) -> Data:
    return {"results": list(map(asdict, results_of(_player(trial), map(Case.model_validate, cases))))}


def expect(trial: Trial, case: Data) -> Data:
    return {"case": case_data(with_results(_player(trial), Case.model_validate(case, context=UNFINISHED)))}


def record(trial: Trial, name: str, limit: int) -> Data:
    definition, trace, recorder = definition_of(trial.document), Trace(limit), Recorder()
    run = trial.context(run_id="debug")
    plan = trial.runnable(definition, run, trace)
    plan.show_to(recorder)
    execute(plan, trace=trace)
    as_of = plan.line.zone.local(plan.line.zone.instant(run.as_of)).strftime("%Y-%m-%dT%H:%M")
    night = Night(as_of=as_of, inputs=recorder.inputs(plan, trace))
    case = Case.model_construct(name=name, variables=trial.variables(definition), nights=[night])
    return {"case": case_data(with_results(_player(trial), case))}


def _player(trial: Trial) -> Player:
    return Player(definition_of(trial.document), trial.folder, trial.user, {})
