// The records at a component or transition, with what the component changed marked. They stand beside its settings.
import { paneIs, problemButton } from "./dock.js";
import { byId, counted, make } from "./dom.js";
import { draft, emit, on } from "./draft.js";
import { originAmong } from "./journey.js";
import { keysOf } from "./layout.js";
import { extent, recording, titleIn, traced } from "./recording.js";
import { single } from "./selection.js";
import { cellOf, changeOf, nothing, table } from "./tables.js";

const byPosition = ({ passages }) => Map.groupBy(passages, ([position]) => position);
const isWhole = ({ count, passages }) => count === passages.length;

// `notes` are further columns: pairs of a heading and a function of a position. `before` gives a passage's earlier record.
function passageTable({ count, passages }, words, columns, at, { notes = [], before = () => null, remark = "" } = {}) {
  const { records } = recording.run;
  if (!count) return [nothing(`No record ${words}.`)];
  const kept = count > passages.length ? `, of which ${passages.length.toLocaleString("en")} are kept` : "";
  const eventful = passages.some(([, , events]) => events.length);
  const headings = [...notes.map(([heading]) => heading), ...(eventful ? ["Events"] : []), ...columns];
  return table(`${counted(count, "record")} ${words}${kept}.${remark} Pick one to follow it.`, headings, passages, (passage) => {
    const [position, number, events] = passage;
    const [record, earlier] = [records[number], records[before(passage)?.[1] ?? number]].map((each) => new Map(Object.entries(each)));
    const cells = columns.map((name) => cellOf(earlier.get(name), record.get(name)));
    const first = [...notes.map(([, text]) => text(position)), ...(eventful ? [make("span.debug-event", {}, events.join(", "))] : [])];
    return { position, cells: [...first, ...cells], pick: () => emit("follow", { id: at, position }) };
  });
}

function onTransition(transition) {
  const { run, outline } = recording;
  const index = keysOf(outline.transitions).indexOf(keysOf(draft.state.transitions)[transition.index]);
  const { crossed } = run.transitions[index] ?? {};
  if (!crossed) return null;
  const [origin, unmatched] = [traced(transition.from), outline.transitions[index].carries === "unmatched"];
  const words = `crossed ${titleIn(transition.from)} → ${titleIn(transition.to)}`;
  return passageTable(crossed, words, (unmatched ? origin.unmatched : origin).columns, transition.from);
}

function changedAttributes({ columns, left }, before) {
  const { records } = recording.run;
  const pairs = left.passages.map((passage) => [before(passage)?.[1] ?? passage[1], passage[1]]).filter(([earlier, later]) => earlier !== later);
  return columns.filter((name) => pairs.some(([earlier, later]) => changeOf(records[earlier][name], records[later][name])));
}

function atComponent({ id, title, compares, family }, side) {
  const component = traced(id);
  if (!component) return null;
  const [entered, left] = [byPosition(component.entered), byPosition(component.left)];
  if (component.faulty) return passageTable(component.entered, `would enter ${title}, which has an error`, component.incoming, id);
  if (compares) {
    const notes = [["Result", (position) => component.verdicts[position] ?? "not compared"]];
    return passageTable(component.entered, `entered ${title}`, component.columns, id, { notes });
  }
  if (side === "in" && family !== "source") {
    const drops = isWhole(component.left) && [...entered.keys()].some((position) => !left.has(position));
    const notes = drops ? [["Result", (position) => (left.has(position) ? "" : make("span.debug-removed", {}, "did not leave"))]] : [];
    return passageTable(component.entered, `entered ${title}`, component.incoming, id, { notes });
  }
  const before = (passage) => originAmong(entered.get(passage[0]) ?? [], left.get(passage[0]), left.get(passage[0]).indexOf(passage));
  const changed = changedAttributes(component, before);
  const columns = [...new Set([...changed, ...component.columns])];
  return passageTable(component.left, `left ${title}`, columns, id, { before, remark: changed.length ? " What it changed stands first." : "" });
}

// `side` is "in" or "out".
export function rowsAt(part, side = "out") {
  const { run, stale, problems } = recording;
  const found = run && (part.from ? onTransition(part) : atComponent(part, side));
  if (found) return found;
  if (stale || (!run && !problems.length)) return [nothing(recording.message || (byId("debug-automatic").checked ? "Running…" : "Press Refresh to see the records."))];
  return problems.length ? [nothing("No record gets here while there is an error."), ...problems.map(problemButton)] : [nothing("No record gets here.")];
}

let side = "out";

function showSides(part) {
  const component = recording.run && !part.from && traced(part.id);
  const sided = component && part.family !== "source" && !part.compares && !component.faulty;
  byId("rows-sides").hidden = !sided;
  for (const button of sided ? byId("rows-sides").children : []) {
    button.ariaPressed = button.value === side;
    button.lastElementChild.textContent = (button.value === "in" ? component.entered : component.left).count.toLocaleString("en");
  }
}

function source(part) {
  const { run, stale, message } = recording;
  if (!run || message) return "";
  if (stale) return "From before the last edit";
  const loose = traced(part.id)?.loose && traced(part.id);
  const words = `${run.failed && !loose ? "The run failed after" : "From"} ${loose ? extent({ partial: loose.partial, read: loose.left.count }) : run.failed ? counted(run.read, "record") : extent(run)}`;
  return run.samples?.length ? `${words}, with the sample ${run.samples.join(", ")}` : words;
}

function show() {
  const part = single();
  const open = localStorage.getItem("editor-rows") !== "false";
  byId("rows").hidden = !part || Boolean(part.note);
  byId("rows").dataset.open = byId("rows-toggle").ariaExpanded = open;
  if (byId("rows").hidden || !open || !paneIs("properties")) return;
  showSides(part);
  byId("rows").dataset.stale = recording.stale;
  byId("rows-source").textContent = source(part);
  const failure = recording.run?.failed && !recording.stale && traced(part.id ?? part.from) ? recording.problems.map(problemButton) : [];
  byId("rows-body").replaceChildren(...failure, ...rowsAt(part, side));
}

byId("rows-sides").addEventListener("click", ({ target }) => {
  side = target.closest("button")?.value ?? side;
  show();
});
byId("rows-toggle").addEventListener("click", ({ currentTarget }) => {
  localStorage.setItem("editor-rows", currentTarget.ariaExpanded !== "true");
  show();
});
for (const type of ["select", "group", "recorded", "pane"]) on(type, show);
