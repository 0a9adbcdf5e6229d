// One record's way through a debug run. A record is known by its source position, so what an enumeration or a join
// makes of it is on its way too.

const carriesUnmatched = ({ carries }) => carries === "unmatched";
const positionsOf = ({ passages }) => new Set(passages.map(([position]) => position));

// Which record came of which is certain only if one entered, or as many left as entered.
export const originAmong = (entered, left, at) => (entered.length === 1 || entered.length === left.length ? (entered[at] ?? entered[0]) : null);

// `unmatched` says that the record is a secondary one, which leaves this join because it matched nothing.
function stepAt(run, outline, component, position, unmatched = false) {
  const here = ({ passages }) => passages.filter(([at]) => at === position);
  const ways = outline.transitions
    .filter((transition) => transition.from === component.id && carriesUnmatched(transition) === unmatched && run.transitions[transition.index].crossed)
    .map((transition) => {
      const { crossed, tested } = run.transitions[transition.index];
      const results = tested.filter(([at]) => at === position).map(([, result]) => result);
      return { transition, crossed: here(crossed), results };
    });
  const { compares, subject } = outline.components.find(({ id }) => id === component.id);
  const [entering, leaving] = unmatched ? [component.unmatched, component.unmatched] : [component.entered, component.left];
  const entered = here(entering);
  const left = compares ? (ways.find(({ crossed }) => crossed.length)?.crossed ?? entered) : here(leaving);
  if (!entered.length && !left.length) return null;
  const logged = run.events.filter((event) => event.position === position && event.component.split("/")[0] === component.id);
  const unlogged = [...new Set(left.flatMap(([, , names]) => names))].filter((name) => !logged.some((event) => event.name === name));
  return {
    subject,
    id: component.id,
    entered,
    left,
    ways,
    faulty: component.faulty,
    events: [...logged, ...(compares ? [] : unlogged.map((name) => ({ name, message: "" })))],
    verdict: unmatched ? "unmatched" : component.verdicts[position] ?? (compares && !component.faulty && (entered.length ? "not compared" : "deleted")),
    incomplete: [entering, leaving].some(({ count, passages }) => count > passages.length),
  };
}

// The ids of the components that records reach from some transitions on, without becoming a join's secondary ones.
function reached(outline, transitions) {
  const ids = new Set(transitions.map(({ to }) => to));
  for (const id of ids) {
    for (const way of outline.transitions) if (way.from === id && !way.secondary && !carriesUnmatched(way)) ids.add(way.to);
  }
  return ids;
}

const joinsOf = (run, outline) =>
  run.components
    .filter(({ unmatched }) => unmatched)
    .map((join) => ({
      join,
      positions: positionsOf(join.unmatched),
      main: positionsOf(join.entered),
      after: reached(outline, outline.transitions.filter((way) => way.from === join.id && carriesUnmatched(way))),
    }));

// Gives a function that tells the source of the record seen at a component. Two sources may read one file.
export function sourceFinder(run, outline) {
  const [joins, sources] = [joinsOf(run, outline), new Map(run.components.map(({ id, source }) => [id, source]))];
  return (id, position) => {
    const passedOn = ({ join, positions, main, after }) => positions.has(position) && (after.has(id) || (id === join.id && !main.has(position)));
    return joins.find(passedOn)?.join.unmatched.source ?? sources.get(id);
  };
}

// The way of the record that was seen at the component `id`.
export function journey(run, outline, id, position) {
  const stepsAt = (ids) => run.components.filter((each) => ids.has(each.id)).map((each) => stepAt(run, outline, each, position));
  const source = sourceFinder(run, outline)(id, position);
  const onward = joinsOf(run, outline)
    .filter(({ join, positions }) => positions.has(position) && join.unmatched.source === source)
    .flatMap(({ join, after }) => [stepAt(run, outline, join, position, true), ...stepsAt(after)]);
  const steps = [...stepsAt(reached(outline, [{ to: source }])), ...onward].filter(Boolean);
  // A record that no source read, such as a deleted one, may also begin after a transition that carries unmatched ones.
  if (steps.some((step) => step.id === id)) return steps;
  return stepsAt(new Set(run.components.filter((each) => each.source === source).map((each) => each.id))).filter(Boolean);
}
