// One record's way through a debug run. A record is known by its source position, so what an enumeration or a join
// makes of it is on its way too.

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// [name, before, after] for each attribute that differs.
function differences(before, after) {
  const names = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...names].filter((name) => !same(before[name], after[name])).map((name) => [name, before[name], after[name]]);
}

function stepAt(run, outline, component, position) {
  const here = ({ passages }) => passages.filter(([at]) => at === position);
  const ways = outline.transitions
    .filter(({ from }) => from === component.id)
    .map((transition) => {
      const { crossed, tested } = run.transitions[transition.index];
      const results = tested.filter(([at]) => at === position).map(([, result]) => result);
      return { transition, crossed: here(crossed), results };
    });
  const { dispatches } = outline.components.find(({ id }) => id === component.id);
  const entered = here(component.entered);
  const left = dispatches ? (ways.find(({ crossed }) => crossed.length)?.crossed ?? entered) : here(component.left);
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
    events: [...logged, ...(dispatches ? [] : unlogged.map((name) => ({ name, message: "" })))],
    verdict: component.verdicts[position] ?? (dispatches && (entered.length ? "not compared" : "deleted")),
    incomplete: [component.entered, component.left].some(({ count, passages }) => count > passages.length),
  };
}

// `source` tells records apart where two sources read one file.
export function journey(run, outline, source, position) {
  const members = run.components.filter((component) => component.source === source);
  return members.map((component) => stepAt(run, outline, component, position)).filter(Boolean);
}
