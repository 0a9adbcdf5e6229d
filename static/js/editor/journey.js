// One record's way through a debug run. A record is known by its source position, so what an enumeration or a join
// makes of it is on its way too.

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// [name, before, after] for each attribute that differs.
function differences(before, after) {
  const names = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...names].filter((name) => !same(before[name], after[name])).map((name) => [name, before[name], after[name]]);
}

const carriesUnmatched = ({ carries }) => carries === "unmatched";

// `unmatched` says that the record is a secondary one, which leaves this join because it matched nothing.
function stepAt(run, outline, component, position, unmatched = false) {
  const here = ({ passages }) => passages.filter(([at]) => at === position);
  const ways = outline.transitions
    .filter((transition) => transition.from === component.id && carriesUnmatched(transition) === unmatched)
    .map((transition) => {
      const { crossed, tested } = run.transitions[transition.index];
      const results = tested.filter(([at]) => at === position).map(([, result]) => result);
      return { transition, crossed: here(crossed), results };
    });
  const { compares } = outline.components.find(({ id }) => id === component.id);
  const [entering, leaving] = unmatched ? [component.unmatched, component.unmatched] : [component.entered, component.left];
  const entered = here(entering);
  const left = compares ? (ways.find(({ crossed }) => crossed.length)?.crossed ?? entered) : here(leaving);
  if (!entered.length && !left.length) return null;
  // Which record came of which is certain only if one entered, or as many left as entered.
  const originOf = (at) => (entered.length === 1 || entered.length === left.length ? (entered[at] ?? entered[0]) : null);
  const records = left.map(([, number], at) => {
    const [record, origin] = [run.records[number], originOf(at)];
    return { record, changes: origin ? differences(run.records[origin[1]], record) : [] };
  });
  const logged = run.events.filter((event) => event.position === position && event.component.split("/")[0] === component.id);
  const unlogged = [...new Set(left.flatMap(([, , names]) => names))].filter((name) => !logged.some((event) => event.name === name));
  return {
    id: component.id,
    entered: entered.length,
    records,
    ways,
    events: [...logged, ...(compares ? [] : unlogged.map((name) => ({ name, message: "" })))],
    verdict: unmatched ? "unmatched" : component.verdicts[position] ?? (compares && (entered.length ? "not compared" : "deleted")),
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

// The way of the record that was seen at the component `id`, which tells records apart where two sources read one file.
export function journey(run, outline, id, position) {
  const stepsAt = (ids) => run.components.filter((each) => ids.has(each.id)).map((each) => stepAt(run, outline, each, position));
  const after = (join) => reached(outline, outline.transitions.filter((way) => way.from === join.id && carriesUnmatched(way)));
  const joins = run.components.filter(({ unmatched }) => unmatched?.passages.some(([at]) => at === position));
  const source = joins.find((join) => after(join).has(id))?.unmatched.source ?? run.components.find((each) => each.id === id).source;
  const onward = joins
    .filter(({ unmatched }) => unmatched.source === source)
    .flatMap((join) => [stepAt(run, outline, join, position, true), ...stepsAt(after(join))]);
  const steps = [...stepsAt(reached(outline, [{ to: source }])), ...onward].filter(Boolean);
  // A record that no source read, such as a deleted one, may also begin after a transition that carries unmatched ones.
  if (steps.some((step) => step.id === id)) return steps;
  return stepsAt(new Set(run.components.filter((each) => each.source === source).map((each) => each.id))).filter(Boolean);
}
