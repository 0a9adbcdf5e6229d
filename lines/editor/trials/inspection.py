"""A draft's problems, and what its pickers offer."""

from collections.abc import Iterator
from dataclasses import replace

from collectorweb.declarations.base import Path
from lines.components.document import Data, definition_of
from lines.components.filters.update import Update
from lines.components.sources.base import RecordSource
from lines.editor.findings import findings
from lines.editor.structure import takes_secondary
from lines.editor.trials.offers import offers
from lines.editor.trials.sketch import Sketch, mended
from lines.editor.trials.trial import Trial, altered
from lines.engine.component import Source
from lines.engine.definition import BUILT_IN_VARIABLES, Carries, LineDefinition
from lines.engine.errors import InvalidLine, Problem
from lines.engine.javascript.analysis import analyse_script
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Plan, Step
from lines.runs.checking import require_sound
from lines.runs.samples import Samples
from lines.runs.uploads import list_uploads

_IN_SECONDARY: list[Path] = [("keys", "*", "secondary"), ("attributes", "*", "from"), ("window",), ("priority",)]


def faults(trial: Trial) -> Data:
    """What keeps the draft from being published."""
    try:
        require_sound(definition_of(trial.document), trial.user)
    except InvalidLine as error:
        return {"problems": findings(error.problems, trial.document)}
    return {"problems": []}


def as_live(trial: Trial) -> Data:
    """The problems that runs would meet, and the samples for which there is no live file."""
    trial = replace(trial, live_first=True)
    return {"problems": inspect(trial)["problems"], "samples": sorted(trial.samples_used)}


def inspect(trial: Trial) -> Data:
    """`scopes` has, for each subject, pairs of the start of a path and an index in `schemas`. The first match holds."""
    document, sketch = trial.document, Sketch.of(trial.document)
    steps, problems = _plan_all(trial, sketch.definition) if sketch.definition else ({}, [])
    # Mending drops list items, so the engine's paths in such a component may not be the form's.
    unfinished = {problem.component for problem in sketch.problems} - {""}
    problems = [problem for problem in problems if problem.component not in unfinished]
    scopes: dict[str, list[tuple[Path, Schema]]] = {}
    for data in document["components"]:
        if step := steps.get(data["id"]):
            scopes[f"component:{data['id']}"] = list(_scopes(trial, step, data))
    for index, transition in enumerate(document["transitions"]):
        if step := steps.get(transition["from"]):
            carries = Carries.UNMATCHED if transition.get("carries") == Carries.UNMATCHED else Carries.ALL
            scopes[f"transition:{index}"] = [((), step.schema_of(carries))]
    scopes["line"] = [((), Schema().put(*(item for step in steps.values() for item in step.outgoing)))]
    numbers = {schema: at for at, schema in enumerate(dict.fromkeys(s for found in scopes.values() for _, s in found))}
    host = trial.context().host
    own_files = sorted({file.name for owner in (trial.line, Samples(trial.line.id)) for file in list_uploads(owner)})
    return {
        "problems": findings(sketch.problems + problems, document),
        "schemas": [[_attribute(item) for item in schema] for schema in numbers],
        "scopes": {subject: [(path, numbers[schema]) for path, schema in found] for subject, found in scopes.items()},
        "offers": {f"component:{item['id']}": offers(host, item, own_files) for item in document["components"]},
        "functions": analyse_script(document.get("script", "")).names,
        "variables": [*(sketch.definition.variables if sketch.definition else ()), *BUILT_IN_VARIABLES],
    }


def _attribute(attribute: Attribute) -> Data:
    shape = f"{attribute.type} list" if attribute.multivalued else str(attribute.type)
    return {"name": attribute.name, "shape": shape, "list": attribute.multivalued or attribute.inferred}


def _check(trial: Trial, definition: LineDefinition) -> Plan:
    plan = trial.plan(definition, trial.context(checking=True))
    plan.dispose()
    return plan


def _plan_all(trial: Trial, definition: LineDefinition) -> tuple[dict[str, Step], list[Problem]]:
    """Plans the line, and then what hangs on the sources that nothing reads yet."""
    plan = _check(trial, definition)
    steps, problems = dict(plan.steps), list(plan.problems)
    scriptless = any(not problem.component and problem.path == ("script",) for problem in plan.errors)
    if any(not problem.component for problem in plan.errors):
        # A fault in the line's own code keeps the engine from opening any source.
        bare = [transition.model_copy(update={"condition": ""}) for transition in definition.transitions]
        script = "" if scriptless else definition.script
        definition, steps = altered(definition, script=script, scope="", transitions=bare), {}
    sources = sorted(definition.components, key=lambda item: item.id != definition.start)
    for source in (item.id for item in sources if isinstance(item, Source)):
        if source not in steps:
            other = _check(trial, altered(definition, start=source, end=""))
            fresh = other.steps.keys() - steps.keys()
            found = [] if scriptless else other.problems
            problems += [problem for problem in found if problem.component.partition("/")[0] in fresh]
            steps = other.steps | steps
    return steps, problems


def _scopes(trial: Trial, step: Step, data: Data) -> Iterator[tuple[Path, Schema]]:
    if isinstance(step.component, Source):
        columns = step.outgoing if hasattr(step, "feed") else _columns(trial, step)
        yield from ((("attributes",), columns), ((), step.outgoing))
        return
    if takes_secondary(data):
        yield from ((path, step.secondary or Schema()) for path in _IN_SECONDARY)
    if isinstance(step.component, Update):
        schema = step.incoming
        for index, action in enumerate(data.get("actions", ())):
            yield ("actions", index), schema
            alone, _ = mended(Update, {"id": data["id"], "type": data["type"], "actions": [action]})
            schema = alone.schemas(schema)[-1] if alone else schema
        yield ("actions",), schema
    yield (), step.incoming


def _columns(trial: Trial, step: Step) -> Schema:
    """The columns of a source that a half-typed name keeps from opening."""
    source = step.component
    if not isinstance(source, RecordSource) or not source.attributes:
        return step.outgoing
    bare = source.model_copy(update={"attributes": [], "query": "", "sort": []})
    alone = altered(step.line.definition, components=[bare], transitions=[], start=bare.id, end="")
    planned = _check(trial, alone).steps.get(bare.id)
    return planned.outgoing if planned else step.outgoing
