"""Works out a line before any record moves: its schemas, its problems and its batch size."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from collectorweb.declarations.base import Path, Setting, describe
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import did_you_mean, listed
from lines.engine.checks import CODE_KINDS, expression_of, syntax_problems, usage_warnings
from lines.engine.code import macro_expression
from lines.engine.component import Filter, Source
from lines.engine.context import LineContext, RunContext
from lines.engine.declaration import Call
from lines.engine.definition import Carries, LineDefinition
from lines.engine.errors import InvalidLine, LineError, Problem
from lines.engine.graph import Graph, Link
from lines.engine.macros import expand
from lines.engine.memory import Memory
from lines.engine.schema import Attribute, Schema, merge
from lines.engine.step import Plan, Step

MAX_CALL_DEPTH = 10
MAX_SCOPE_CHARACTERS = 200


class _Planner:
    def __init__(self, line: LineContext, incoming: Schema | None, listening: bool, like: Plan | None = None) -> None:
        """`incoming` is the schema of a caller's records; `listening`, whether anything takes the ending point's.

        `like` is a sound plan of the same call. What follows from the line's text alone is taken from it.
        """
        self._like = like
        self._line = line
        self._plan = Plan(line)
        self._incoming = incoming
        self._listening = listening
        self._broken: set[str] = set()
        """Components whose outgoing schema is unknown."""

    def plan(self) -> Plan:
        try:
            if self._like:
                self._build_like(self._like)
            else:
                self._build()
        except InvalidLine as error:
            self._report(error.problems)
        return self._plan

    def _build(self) -> None:
        line = self._line
        own = [setting for setting in line.definition.settings() if setting.path[0] != "components"]
        self._report(syntax_problems(line, own))
        line_is_sound = not self._plan.errors
        for component in line.definition.components:
            problems = list(syntax_problems(line, component.settings()))
            self._report(replace(problem, component=line.prefix + component.id) for problem in problems)
            if problems or not line_is_sound:
                self._broken.add(component.id)
        self._plan.graph = Graph(line.definition)
        self._report(
            replace(problem, component=line.prefix + problem.component) for problem in self._plan.graph.warnings()
        )
        if line_is_sound:
            scope = [setting for setting in own if setting.path == ("scope",)]
            self._report(replace(found, warning=False) for found in usage_warnings(line, scope, Schema()))
            self._expand_scope()
        self._plan_flow(line.definition.start, None)
        if not self._plan.errors:
            places = self._places_with_code()
            self._choose_batch_size(places)
            codes = [code for codes in places.values() for code in codes]
            line.compiles = line.run.compiles and line.script.is_tame([*codes, macro_expression(line.definition.scope)])

    def _build_like(self, like: Plan) -> None:
        line = self._line
        self._plan.graph = like.graph
        self._expand_scope()
        self._plan_flow(line.definition.start, None)
        line.stateless, line.batch_size, line.compiles = like.line.stateless, like.line.batch_size, like.line.compiles

    def _expand_scope(self) -> None:
        line = self._line
        line.scope = expand(line, line.definition.scope, line.prefix.rstrip("/"), "scope")
        if len(line.scope) > MAX_SCOPE_CHARACTERS or "\0" in line.scope:
            message = f"A scope is text of at most {MAX_SCOPE_CHARACTERS} characters. Shorten what the macro gives."
            raise InvalidLine([Problem(message, ("scope",), line.prefix.rstrip("/"))])

    def _plan_flow(self, source: str, parameters: Schema | None) -> None:
        line, graph, steps = self._line, self._plan.graph, self._plan.steps
        for name in graph.flows[source]:
            incoming, conflicts = merge([self._schema_on(link) for link in graph.entering[name]])
            secondary = graph.secondaries.get(name)
            if secondary and secondary.transition.origin not in steps:
                self._plan_flow(graph.source_of[secondary.transition.origin], incoming)
            step = steps[name] = Step(line, line.definition.by_id[name])
            step.incoming, step.parameters = incoming, parameters
            step.narrowed = next(filter(None, map(self._narrowing, graph.entering[name])), line.narrowed)
            step.secondary = self._schema_on(secondary) if secondary else None
            step.emits = bool(graph.leaving[name]) or (self._listening and name == line.definition.end)
            step.carries_deleted = any(link.transition.carries is Carries.DELETED for link in graph.leaving[name])
            step.carries_unmatched = any(link.carries_unmatched for link in graph.leaving[name])
            self._report(map(step.placed, conflicts))
            self._plan_step(step)

    def _schema_on(self, link: Link) -> Schema:
        return self._plan.steps[link.transition.origin].schema_of(link.transition.carries)

    def _narrowing(self, link: Link) -> str:
        origin, carries = self._plan.steps[link.transition.origin], link.transition.carries
        if carries is Carries.UNMATCHED:
            secondary = self._plan.graph.secondaries.get(link.transition.origin)
            return self._narrowing(secondary) if secondary else ""
        if carries is not Carries.ALL:
            return f'a transition from "{origin.path}" that carries {carries}'
        return _narrowed_after(origin)

    def _plan_step(self, step: Step) -> None:
        component = step.component
        assert isinstance(component, Source | Filter)
        step.outgoing = replace(step.incoming, open=True)
        if component.keeps_base:
            step.run.compared_paths.add(step.path)
        if component.load_path():
            step.run.compared_paths.add(component.load_path())
        if component.id in self._broken:
            return
        try:
            if call := component.call():
                self._plan_call(step, call)
            if isinstance(component, Source):
                self._open_source(step, component)
            else:
                step.outgoing = component.schema_after(step)
            self._report(map(step.placed, component.problems(step)))
        except LineError as error:
            self._report(map(step.placed, _problems_of(error)))
            return
        if not self._like:
            self._warn_of_usage(step)

    def _warn_of_usage(self, step: Step) -> None:
        component = step.component
        named = [Attribute(setting.text) for setting in component.settings() if setting.kind is Kind.NEW_ATTRIBUTE]
        visible = step.outgoing.put(*step.incoming, *named)
        self._report(map(step.placed, usage_warnings(self._line, component.settings(), visible)))
        for link in self._plan.graph.leaving[component.id]:
            self._report(usage_warnings(self._line, _condition_of(link), self._schema_on(link)))

    def _open_source(self, step: Step, source: Source) -> None:
        if source.takes_input:
            step.incoming = Schema(open=True, unknown=True) if self._incoming is None else self._incoming
            if self._incoming is None and not step.run.checking:
                raise step.error("It stands for the records of a calling line, so run a line that calls this one.")
        try:
            prepare = partial(source.prepare, step)
            step.feed = step.run.intake.feed(step, prepare) if source.kept_as == "feed" else prepare()
        except LineError as error:
            self._report(replace(step.placed(found), warning=step.run.checking) for found in _problems_of(error))
            expected = source.expected_schema(step)
            step.outgoing = replace(expected, open=True, unknown=not expected.attributes)
        else:
            step.outgoing = replace(step.feed.schema, open=step.feed.schema.open or step.run.checking)
            step.tally.schema = step.feed.schema

    def _plan_call(self, step: Step, call: Call) -> None:
        """Plans the called line for good, or only to check it if it will be run anew for each record."""
        definition = called_definition(step, call)
        streams = isinstance(step.component, Source) or definition.takes_input
        like = self._like.steps[step.component.id].called if self._like else None
        if streams:
            variables = {
                name: expand(self._line, macro, step.path, "variables", name) for name, macro in call.variables.items()
            }
            step.called = plan_call(step, definition, variables, step.run, like)
        else:
            checking = replace(step.run, checking=True, log=lambda text: None, notes=[], written={})
            step.called = plan_call(step, definition, {}, checking, like)
        problems = step.called.problems if streams else step.called.errors
        self._report(map(step.placed, problems))

    def _places_with_code(self) -> dict[tuple[str, Path], list[str]]:
        places: dict[tuple[str, Path], list[str]] = {}
        for name, step in self._plan.steps.items():
            conditions = [setting for link in self._plan.graph.leaving[name] for setting in _condition_of(link)]
            for setting in [*step.component.settings(), *conditions]:
                if setting.kind in CODE_KINDS:
                    # A component calls its own functions in one order, whatever the batch size.
                    own = setting.kind in (Kind.FUNCTION, Kind.HOOK) and len(setting.path) == 1
                    places.setdefault((name, () if own else setting.path), []).append(expression_of(setting))
        return places

    def _choose_batch_size(self, places: Mapping[tuple[str, Path], list[str]]) -> None:
        """State that several places share must see records one at a time."""
        stateful = self._line.script.stateful(code for codes in places.values() for code in codes)
        self._line.stateless = not stateful
        sharing = [place for place, codes in places.items() if stateful.intersection(codes)]
        if len(sharing) > 1:
            self._line.batch_size = 1
            names = (f"{self._line.prefix}{name} ({describe(path)})" if path else name for name, path in sharing)
            reason = f"the script may keep state, and is called from {listed(names, 5)}"
            self._line.run.note(f'"{self._line.definition.id}" ran one record at a time, which is slower: {reason}.')

    def _report(self, problems: Iterable[Problem]) -> None:
        self._plan.problems += [problem for problem in dict.fromkeys(problems) if problem not in self._plan.problems]


def plan_line(run: RunContext, definition: LineDefinition, variables: Mapping[str, str], listening: bool) -> Plan:
    if problems := list(unknown_variables(definition, variables)):
        raise InvalidLine(problems)
    return _Planner(LineContext(run, definition, variables), None, listening).plan()


def plan_call(
    step: Step,
    definition: LineDefinition,
    variables: Mapping[str, str],
    run: RunContext,
    like: Plan | None = None,
    memory: Memory | None = None,
) -> Plan:
    """With `like`, an earlier plan of the same call that had no errors, the new plan may lack warnings."""
    line = LineContext(run, definition, variables, step.line, f"{step.path}/")
    line.narrowed = step.narrowed
    line.memory = line.memory or memory
    return _Planner(line, None if isinstance(step.component, Source) else step.incoming, step.emits, like).plan()


def called_definition(step: Step, call: Call) -> LineDefinition:
    chain = [call.line]
    caller: LineContext | None = step.line
    while caller:
        chain.insert(0, caller.definition.id)
        caller = caller.caller
    if call.line in chain[:-1]:
        raise step.error(f"A line cannot call itself: {' → '.join(chain)}.", "line")
    if len(chain) > MAX_CALL_DEPTH + 1:
        raise step.error(f"Calls are nested past the limit of {MAX_CALL_DEPTH}: {' → '.join(chain)}.", "line")
    definition = step.run.host.line(call.line, call.revision)
    if problems := list(unknown_variables(definition, call.variables)):
        raise InvalidLine(problems)
    return definition


def unknown_variables(definition: LineDefinition, variables: Iterable[str]) -> Iterator[Problem]:
    for name in variables:
        if name not in definition.variables:
            hint = did_you_mean(name, definition.variables) or f" Its variables are {listed(definition.variables)}."
            yield Problem(f'The line "{definition.id}" has no variable "{name}".{hint}', ("variables",))


def _narrowed_after(step: Step) -> str:
    """The `narrowed` of the records that leave a step, which may come from a line that it calls."""
    if hasattr(step, "called"):
        called = step.called.line.definition
        if (isinstance(step.component, Source) or called.takes_input) and called.end in step.called.steps:
            return _narrowed_after(step.called.steps[called.end])
    return step.narrowed


def _condition_of(link: Link) -> list[Setting]:
    condition = link.transition.condition
    return [Setting(("transitions", link.index, "condition"), Kind.EXPRESSION, condition)] if condition else []


def _problems_of(error: LineError) -> list[Problem]:
    return error.problems if isinstance(error, InvalidLine) else [Problem(str(error))]
