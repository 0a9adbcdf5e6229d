// The tab Debug: what the last debug run did, and its records, events, log and breakpoints.
import { breakpoints, conditionAt, toggleBreakpoint } from "./breakpoints.js";
import { paneIs, problemButton, showPane } from "./dock.js";
import { byId, counted, make } from "./dom.js";
import { draft, emit, on, titleOf } from "./draft.js";
import { foundTable, matches, mayHoldMore } from "./finding.js";
import { conditionsNow, extent, isSample, record, recording, titleIn } from "./recording.js";
import { rowsAt } from "./rows.js";
import { single } from "./selection.js";
import { followed, goOn, stop, timeline } from "./stepper.js";
import { nothing, table } from "./tables.js";

const [form, body, search] = [byId("debug-form"), byId("debug-records"), byId("debug-find")];
let view = "records";

const isCurrent = () => recording.run && !recording.stale && recording.asked.conditions === conditionsNow();

function whatItStops(point) {
  if (!isCurrent()) return "";
  const problem = recording.run.breakpoints[point.subject]?.problem ?? "";
  const { run, asked } = recording;
  const among = isSample() && !(point.condition && asked.whole && !run.foundTooMany) ? " among those kept" : "";
  return `Stops ${counted(timeline().stoppedBy(point).length, "record")}${among}. ${problem}`;
}

function breakpointItem(point) {
  const { subject, condition } = point;
  const edit = () => (emit("pick", subject), byId("breakpoint-condition").focus());
  const remove = () => (toggleBreakpoint(subject), byId("debug-views").lastElementChild.focus());
  const title = make("button.editor-row-button", { type: "button", onclick: edit }, titleOf(subject));
  const button = make("button.btn.btn-sm.btn-link", { type: "button", ariaLabel: `Remove the breakpoint at ${titleOf(subject)}`, onclick: remove }, "Remove");
  return make("li", {}, title, condition ? make("code", {}, condition) : make("span", {}, "Every record"), make("span", {}, whatItStops(point)), button);
}

const views = {
  records() {
    if (search.value.trim()) return foundTable(search.value.trim());
    const part = (!single()?.note && single()) || draft.state.components.find(({ start }) => start);
    return [...outcome(recording.run), ...(part ? rowsAt(part) : [])];
  },
  events() {
    const { events, moreEvents } = recording.run;
    const caption = `${moreEvents ? "The first " : ""}${counted(events.length, "logged event")}.`;
    const rowOf = ({ name, component, position, message }) => ({
      position,
      cells: [name, titleIn(component), message],
      pick: () => emit("follow", { id: component.split("/")[0], position }),
    });
    return events.length ? table(caption, ["Event", "Component", "Message"], events, rowOf) : [nothing("No event was logged.")];
  },
  log: () => [recording.run.log.length ? make("pre.debug-log", {}, recording.run.log.join("\n")) : nothing("Nothing was printed.")],
  breakpoints() {
    const items = breakpoints().map(breakpointItem);
    return [items.length ? make("ul.debug-breakpoints", {}, items) : nothing("Select a component or a transition, and press Breakpoint.")];
  },
};

function outcome({ changes, components, holds, outputs, partial }) {
  const deleted = (number) => (partial ? "Deletions are not known from part of the input" : `${number.toLocaleString("en")} deleted`);
  const compared = changes.map((found) => {
    const kinds = ["new", "changed", "unchanged"].map((kind) => `${found[kind].toLocaleString("en")} ${kind}`).join(", ");
    return `${titleIn(found.path)}: ${kinds}${partial ? "." : ","} ${deleted(found.deleted)}.`;
  });
  const unmatched = components.filter((component) => component.unmatched).map(({ id, unmatched: { count } }) => {
    const unknown = partial && !count;
    return `${titleIn(id)}: ${unknown ? "Unmatched records are not known from part of the input" : `${counted(count, "secondary record")} matched nothing`}.`;
  });
  const lines = [...unmatched, ...compared, ...holds, ...outputs];
  return lines.length ? [make("ul.debug-outcome", {}, lines.map((line) => make("li", {}, line)))] : [];
}

function summary() {
  const { run, stale, message, problems } = recording;
  if (message || !run) return message || "Debug runs the draft on its first records, and changes nothing.";
  if (stale) return "The line has changed since it was run.";
  return `${run.failed ? "The run failed" : `Ran ${extent(run)}${problems.length ? ", as far as the errors" : ""}`}. Nothing was changed.`;
}

function markFollowed() {
  for (const row of body.querySelectorAll("[data-position]")) row.classList.toggle("table-active", row.dataset.position === followed());
}

function show() {
  const { run, stale, problems } = recording;
  const condition = conditionAt(single());
  byId("breakpoint-result").textContent = condition === undefined ? "" : whatItStops({ subject: draft.subject, condition });
  byId("debug-summary").textContent = summary();
  byId("debug-pane").dataset.stale = stale;
  if (!paneIs("debug")) return;
  const numbers = { events: run && `${run.events.length}${run.moreEvents ? "+" : ""}`, log: run?.log.length, breakpoints: breakpoints().length };
  for (const button of byId("debug-views").children) {
    button.ariaPressed = button.value === view;
    button.lastElementChild?.replaceChildren(`(${numbers[button.value] ?? 0})`);
  }
  const shown = run || view === "breakpoints" ? views[view]() : [];
  // Where there are no rows, the problems stand in their place already.
  const listed = shown.some((element) => element.matches(".editor-problem"));
  body.replaceChildren(...(listed ? [] : problems.map(problemButton)), ...shown);
  markFollowed();
}

function choose(name) {
  view = name;
  show();
}

// Runs the draft afresh, as far as the first breakpoint that a record meets.
export async function runDebug() {
  showPane("debug");
  if (!form.reportValidity()) return;
  stop();
  if ((await record()) && breakpoints().length) await goOn();
  if (followed()) byId("debug-path").querySelector("[data-command=goOn]").focus();
}

export function startFinding() {
  showPane("debug");
  search.select();
}

// Follows the record if only one holds the text.
async function find() {
  const text = search.value.trim();
  if (!text || !(isCurrent() || (await record()))) return;
  if (!matches(text).length && mayHoldMore(text) && !(await record({ whole: true, find: text }))) return;
  const found = matches(text);
  if (found.length === 1) emit("follow", found[0]);
  else body.querySelector("tbody button")?.focus();
}

form.addEventListener("submit", (event) => {
  if (event.submitter?.hasAttribute("formaction")) return; // Another app's button, which leads to its own page.
  event.preventDefault();
  runDebug();
});
search.form.addEventListener("submit", (event) => {
  event.preventDefault();
  find();
});
search.addEventListener("input", () => choose("records"));
byId("debug-views").addEventListener("click", ({ target }) => choose(target.closest("button")?.value ?? view));
on("debug", runDebug);
on("pick", () => (search.value = ""));
on("select", () => choose(view === "breakpoints" ? view : "records"));
on("path", markFollowed);
for (const type of ["recorded", "breakpoints", "pane", "group"]) on(type, show);
