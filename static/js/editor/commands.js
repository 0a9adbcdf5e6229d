// What the buttons and keys do.
import { canBreakAt, toggleBreakpoint } from "./breakpoints.js";
import * as canvas from "./canvas.js";
import { copy, showText, textOf } from "./clipboard.js";
import { runDebug, startFinding } from "./debug.js";
import { showPane } from "./dock.js";
import { ask, byId } from "./dom.js";
import { change, component, draft, inTurn, on, part, redo, undo } from "./draft.js";
import { arranged, freePlace, makingRoom, placeAfter, places, positions } from "./layout.js";
import * as list from "./list.js";
import { open } from "./properties.js";
import { publishDraft } from "./publishing.js";
import { record } from "./recording.js";
import { offerRun } from "./running.js";
import { chooseAll, chosen, group, selectAfterChange, single } from "./selection.js";
import { goOn, nextRecord, stepBack, stepOn, stop } from "./stepper.js";

const newest = (state) => state.components.at(-1).subject;

export function focusSelection() {
  (byId("list-view").hidden ? canvas : list).focus(draft.subject);
}

// `next` gives the subject to select, or several.
async function reshape(operation, next) {
  const reselect = (...outcome) => selectAfterChange([next(...outcome)].flat());
  if (!(await change(operation, { next: next && reselect }))) return false;
  await inTurn();
  canvas.keepInView(draft.subject, ...group);
  // By now the focus may have gone on to a field.
  if (!document.activeElement.closest("#properties, #palette-search:not(:placeholder-shown), dialog")) focusSelection();
  return true;
}

// The first transition from a join takes its main records, as nearly every line wants. Its properties can change that.
function mustAskWhatItCarries({ id, compares, canCarry }) {
  return compares || (canCarry.length > 1 && draft.state.transitions.some(({ from }) => from === id));
}

// Gives the ends of a transition and what it carries, or nothing if the dialog is cancelled.
async function askTransition({ from, to, fixed }) {
  if (fixed && !mustAskWhatItCarries(component(from))) return { from, to };
  const form = byId("connect-dialog").firstElementChild;
  const options = (fits) => draft.state.components.filter(fits).map(({ id, title }) => new Option(id === title ? id : `${title} (${id})`, id));
  form.reset();
  form.elements.from.replaceChildren(...options(() => true));
  form.elements.from.value = from ?? draft.state.components[0].id;
  form.elements.from.onchange = () => {
    const origin = component(form.elements.from.value);
    form.elements.to.replaceChildren(...options((each) => each !== origin && each.family !== "source"));
    byId("connect-carries").hidden = byId("connect-carries").disabled = origin.canCarry.length < 2;
    for (const choice of form.elements.carries) choice.closest("label").hidden = choice.disabled = !origin.canCarry.includes(choice.value);
    form.elements.carries.value = origin.canCarry[0];
  };
  form.elements.from.onchange();
  form.elements.to.required = !fixed;
  form.elements.to.autofocus = Boolean(from) && !fixed;
  byId("connect-ends").hidden = Boolean(fixed);
  return (await ask(byId("connect-dialog"))) ? { ...Object.fromEntries(new FormData(form)), ...(fixed && { to }) } : null;
}

async function connect(ends) {
  const transition = await askTransition(ends);
  if (transition) reshape(() => ({ do: "connect", ...transition, positions: positions() }));
}

function insert(entry, { index, to }) {
  showPane("properties");
  reshape(() => ({ do: "insert", entry, index, position: places().get(to), positions: positions(makingRoom(to)) }), newest);
}

// A filter or target goes after the selected component, or into the selected transition.
async function add({ entry, family }) {
  await inTurn();
  if (family !== "source" && single()?.from) return insert(entry, single());
  const origin = family !== "source" && single()?.id ? single() : null;
  const way = origin ? await askTransition({ from: origin.id, fixed: true }) : {};
  if (!way) return;
  showPane("properties");
  const joined = { after: way.from, carries: way.carries };
  reshape(() => ({ do: "add", entry, position: placeAfter(origin, way.carries), positions: positions(), ...joined }), newest);
}

// What is pasted becomes the selection. Gives whether anything was.
export async function paste(text, position = canvas.freeSpot()) {
  function next({ components, notes }, { before }) {
    const known = new Set([...before.components.map(({ id }) => `component:${id}`), ...(before.notes ?? []).map(({ id }) => `note:${id}`)]);
    return [...components, ...notes].map(({ subject }) => subject).filter((subject) => !known.has(subject));
  }
  return Boolean(text) && reshape(() => ({ do: "paste", text, position, positions: positions() }), next);
}

// A text that is refused stays in the dialog, to be mended.
async function askToPaste() {
  if (!(await ask(byId("paste-dialog")))) return;
  if (await paste(byId("paste-text").value)) byId("paste-text").value = "";
}

async function duplicate(one) {
  if (one?.id) return reshape(() => ({ do: "duplicate", id: one.id, position: freePlace(places().get(one.id)), positions: positions() }), newest);
  paste(await textOf(chosen()));
}

function remove(parts) {
  const [components, notes] = [parts.flatMap(({ id }) => id ?? []), parts.flatMap(({ note }) => note ?? [])];
  reshape(() => ({ do: "remove_several", components, notes, positions: positions() }), () => "line");
}

async function cut() {
  const parts = chosen();
  if (await copy(parts)) remove(parts);
}

async function addNote() {
  const position = canvas.freeSpot();
  if (await reshape(() => ({ do: "note", position, positions: positions() }), ({ notes }) => notes.at(-1).subject)) open({ subject: draft.subject });
}

function neighbour(transition, step) {
  return draft.state.transitions.find(({ from, number }) => from === transition.from && number === transition.number + step);
}

function reorder(step) {
  const other = neighbour(single(), step);
  reshape({ do: "swap", index: single().index, other: other.index }, () => other.subject);
}

async function arrange() {
  await change(() => ({ do: "move", positions: positions(arranged()) }));
  canvas.viewport.fit();
}

const anyChosen = () => chosen().length > 0;

// Each has what it does, and may have when it applies, as a function of the selected component or transition. That
// is missing while several are selected.
export const commands = {
  undo: { run: undo },
  redo: { run: redo },
  publish: { run: publishDraft },
  debug: { run: runDebug },
  refresh: { run: () => record() },
  find: { run: startFinding },
  stepBack: { run: stepBack },
  stepOn: { run: stepOn },
  nextRecord: { run: nextRecord },
  goOn: { run: goOn },
  stop: { run: stop },
  breakpoint: { applies: canBreakAt, run: ({ subject }) => toggleBreakpoint(subject) },
  run: { run: offerRun },
  note: { run: addNote },
  selectAll: { run: () => (chooseAll(), focusSelection()) },
  paste: { run: askToPaste },
  copy: { applies: anyChosen, run: () => copy(chosen()) },
  cut: { applies: anyChosen, run: cut },
  yaml: { applies: anyChosen, run: () => textOf(chosen()).then((text) => text && showText(text)) },
  arrange: { run: arrange },
  keys: { run: () => byId("keys-dialog").showModal() },
  search: { run: () => byId("palette-search").focus() },
  settings: { run: () => open({ subject: "line", path: ["name"] }) },
  script: { run: () => open({ subject: "line", path: ["script"] }) },
  zoomIn: { run: () => canvas.viewport.zoom(1.2) },
  zoomOut: { run: () => canvas.viewport.zoom(1 / 1.2) },
  fit: { run: () => canvas.viewport.fit() },
  connect: { applies: () => draft.state.components.length > 1, run: (part) => connect({ from: part?.id }) },
  upload: { applies: (part) => part?.readsFile, run: () => byId("upload").click() },
  start: {
    applies: (part) => part?.family === "source" && !part.start,
    run: ({ id }) => change({ do: "mark", point: "start", id }),
  },
  end: { applies: (part) => part?.id, run: ({ id, end }) => change({ do: "mark", point: "end", id: end ? "" : id }) },
  duplicate: { applies: anyChosen, run: duplicate },
  remove: {
    applies: (part) => part || anyChosen(),
    run: (part) => (part?.from ? reshape(() => ({ do: "disconnect", index: part.index, positions: positions() }), () => "line") : remove(chosen())),
  },
  earlier: { applies: (part) => part?.from && neighbour(part, -1), run: () => reorder(-1) },
  later: { applies: (part) => part?.from && neighbour(part, 1), run: () => reorder(1) },
};

export const applies = (name) => Boolean(commands[name].applies?.(single()) ?? !commands[name].applies);

// A command on the selection waits for unsaved changes, which may rename, renumber or remove what is selected.
export async function run(name) {
  if (commands[name].applies && name !== "upload" && (draft.waiting || draft.typed)) await inTurn();
  if (applies(name)) commands[name].run(single());
}

on("add", add);
on("connect", (ends) => connect({ ...ends, fixed: true }));
on("drop", ({ entry, family, at, over }) => {
  if (family !== "source" && part(over)?.from) return insert(entry, part(over));
  showPane("properties");
  reshape(() => ({ do: "add", entry, position: freePlace(at), positions: positions() }), newest);
});
