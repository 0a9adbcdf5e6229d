// Debug mode: runs the draft, and shows the records at the selection. The event "overlay" tells the canvas and the list.
import { problemButton, showPane } from "./dock.js";
import { byId, counted, make } from "./dom.js";
import { confirmVersion, draft, emit, inTurn, on } from "./draft.js";
import { journey } from "./journey.js";
import { attempt } from "./server.js";
import { showJourney, valueOf } from "./stepper.js";

const ROWS_AT_ONCE = 100;
const [form, summary, body] = [byId("debug-form"), byId("debug-summary"), byId("debug-records")];
// The last run, with the outline of the draft that it ran. An edit ends it, since its numbers may then mislead.
let last = null;
let view = "records";
let edits = 0;

const titleOf = (id) => last.outline.components.find((component) => component.id === id)?.title ?? id;
const traced = (id) => last.run.components.find((component) => component.id === id);
const counts = () => last.run.transitions.map(({ crossed }) => crossed.count);
const note = (text) => make("p.empty-state", {}, text);

function follow(id, position, row) {
  const steps = journey(last.run, last.outline, id, position);
  if (!steps.length) return;
  const taken = steps.flatMap(({ ways }) => ways.filter(({ crossed }) => crossed.length).map(({ transition }) => transition.subject));
  const path = new Set([...steps.map((step) => `component:${step.id}`), ...taken]);
  body.querySelector(".table-active")?.classList.remove("table-active");
  row.classList.add("table-active");
  showJourney(position, steps, 0, titleOf, (step) => {
    if (!step) row.querySelector("button").focus();
    emit("overlay", { counts: counts(), ...(step && { path, step: `component:${step.id}` }) });
  });
}

// `rowOf` gives an item's component, its position and its other cells.
function table(caption, headings, items, rowOf) {
  const rows = make("tbody");
  const more = make("button.btn.btn-sm.btn-link", { type: "button", onclick: extend }, "Show more");
  function extend() {
    for (const item of items.slice(rows.children.length, rows.children.length + ROWS_AT_ONCE)) {
      const [id, position, cells] = rowOf(item);
      const button = position && make("button.editor-row-button", { type: "button" }, position);
      const row = make("tr", { onclick: () => position && follow(id, position, row) }, [button, ...cells].map((cell) => make("td", {}, cell)));
      rows.append(row);
    }
    more.hidden = rows.children.length === items.length;
  }
  extend();
  const head = make("thead", {}, make("tr", {}, ["Position", ...headings].map((heading) => make("th", {}, heading))));
  return [make("table.table.table-sm.table-hover.caption-top", {}, make("caption", {}, caption), head, rows), more];
}

function recordsAt(subject) {
  const { run, outline } = last;
  const transition = outline.transitions.find((each) => each.subject === subject);
  const part = outline.components.find((each) => each.subject === subject) ?? outline.components.find(({ start }) => start);
  const component = traced(transition?.from ?? part.id);
  if (!component) return [note("No record gets here.")];
  const [{ count, passages }, place] =
    transition ? [run.transitions[transition.index].crossed, `crossed ${titleOf(transition.from)} → ${titleOf(transition.to)}`]
    : part.compares ? [component.entered, `entered ${part.title}`]
    : [component.left, `left ${part.title}`];
  if (!count) return [note(`No record ${place}.`)];
  const kept = count > passages.length ? `, of which ${passages.length.toLocaleString("en")} are kept` : "";
  const compares = !transition && part.compares;
  const eventful = passages.some(([, , events]) => events.length);
  const unmatched = transition?.carries === "unmatched";
  const { columns } = unmatched ? component.unmatched : component;
  const headings = [...(compares ? ["Result"] : []), ...(eventful ? ["Events"] : []), ...columns];
  return table(`${counted(count, "record")} ${place}${kept}. Pick one to follow its path.`, headings, passages, ([position, number, events]) => {
    const record = new Map(Object.entries(run.records[number]));
    const cells = columns.map((name) => (record.has(name) ? valueOf(record.get(name)) : ""));
    const result = compares ? [component.verdicts[position] ?? "not compared"] : [];
    return [unmatched && !transition.secondary ? transition.to : component.id, position, [...result, ...(eventful ? [make("span.debug-event", {}, events.join(", "))] : []), ...cells]];
  });
}

const views = {
  records: () => recordsAt(draft.subject),
  events() {
    const { events, moreEvents } = last.run;
    const caption = `${moreEvents ? "The first " : ""}${counted(events.length, "logged event")}.`;
    const rowOf = ({ name, component, position, message }) => [component.split("/")[0], position, [name, titleOf(component), message]];
    return events.length ? table(caption, ["Event", "Component", "Message"], events, rowOf) : [note("No event was logged.")];
  },
  log: () => [last.run.log.length ? make("pre.debug-log", {}, last.run.log.join("\n")) : note("Nothing was printed.")],
};

function outcome({ changes, components, holds, outputs, partial }) {
  const deleted = (number) => (partial ? "Deletions are not known from part of the input" : `${number.toLocaleString("en")} deleted`);
  const compared = changes.map((found) => {
    const kinds = ["new", "changed", "unchanged"].map((kind) => `${found[kind].toLocaleString("en")} ${kind}`).join(", ");
    return `${titleOf(found.path)}: ${kinds}${partial ? "." : ","} ${deleted(found.deleted)}.`;
  });
  const unmatched = components.filter((component) => component.unmatched).map(({ id, unmatched: { count } }) => {
    const unknown = partial && !count;
    return `${titleOf(id)}: ${unknown ? "Unmatched records are not known from part of the input" : `${counted(count, "secondary record")} matched nothing`}.`;
  });
  const lines = [...unmatched, ...compared, ...holds, ...outputs];
  return lines.length ? [make("ul.debug-outcome", {}, lines.map((line) => make("li", {}, line)))] : [];
}

function show() {
  if (!last) return;
  const { run } = last;
  const labels = { records: "Records", events: `Events (${run.events.length}${run.moreEvents ? "+" : ""})`, log: `Log (${run.log.length})` };
  const choose = (name) => () => {
    view = name;
    show();
    byId("debug-views").querySelector("[aria-pressed=true]").focus();
  };
  const choice = ([name, label]) => make("button.btn.btn-sm", { type: "button", ariaPressed: name === view, onclick: choose(name) }, label);
  byId("debug-views").replaceChildren(...Object.entries(labels).map(choice));
  body.replaceChildren(...run.problems.map(problemButton), ...outcome(run), ...views[view]());
}

function clear(message) {
  last = null;
  summary.textContent = message;
  byId("debug-path").hidden = true;
  for (const part of [body, byId("debug-views")]) part.replaceChildren();
  emit("overlay", {});
}

export async function runDebug() {
  showPane("debug");
  if (form.ariaBusy || !form.reportValidity()) return;
  form.ariaBusy = "true";
  await inTurn();
  clear("Running…");
  const [outline, editsBefore] = [draft.state, edits];
  const run = await attempt("debug", { limit: form.elements.limit.value, version: outline.version });
  form.ariaBusy = null;
  if (run.conflict) confirmVersion();
  if (run.conflict || edits !== editsBefore) return clear("The line changed meanwhile. Run it again.");
  if (run.refused) return clear(`The debug run did not finish. ${run.refused}`);
  if (!run.components) {
    clear("The line cannot run yet.");
    return body.replaceChildren(...run.problems.map(problemButton));
  }
  last = { run, outline };
  const read = run.partial ? `the first ${counted(run.read, "record")}` : `all ${counted(run.read, "record")}`;
  summary.textContent = `${run.problems.length ? "The run failed" : `Ran ${read}`}. Nothing was changed.`;
  emit("overlay", { counts: counts() });
  show();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  runDebug();
});
on("select", () => {
  view = "records";
  show();
});
on("edited", () => {
  edits++;
  if (last || body.children.length) clear("The line has changed since it was run.");
});
