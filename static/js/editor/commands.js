// What the buttons and keys do.
import * as canvas from "./canvas.js";
import { runDebug } from "./debug.js";
import { showPane } from "./dock.js";
import { ask, byId, counted, make, notify } from "./dom.js";
import { change, component, draft, inTurn, on, part, publish, redo, selected, undo } from "./draft.js";
import { showProblems } from "./inspection.js";
import { arranged, freePlace, makingRoom, placeAfter, places, positions } from "./layout.js";
import * as list from "./list.js";
import { open } from "./properties.js";

const newest = (state) => state.components.at(-1).subject;

export function focusSelection() {
  (byId("list-view").hidden ? canvas : list).focus(draft.subject);
}

async function reshape(operation, next) {
  if (!(await change(operation, { next }))) return;
  await inTurn();
  canvas.keepInView(draft.subject);
  // By now the focus may have gone on to a field.
  if (!document.activeElement.closest("#properties, #palette-search:not(:placeholder-shown), dialog")) focusSelection();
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
  if (family !== "source" && selected()?.from) return insert(entry, selected());
  const origin = family !== "source" && selected()?.id ? selected() : null;
  const way = origin ? await askTransition({ from: origin.id, fixed: true }) : {};
  if (!way) return;
  showPane("properties");
  const joined = { after: way.from, carries: way.carries };
  reshape(() => ({ do: "add", entry, position: placeAfter(origin, way.carries), positions: positions(), ...joined }), newest);
}

function neighbour(transition, step) {
  return draft.state.transitions.find(({ from, number }) => from === transition.from && number === transition.number + step);
}

function reorder(step) {
  const other = neighbour(selected(), step);
  reshape({ do: "swap", index: selected().index, other: other.index }, () => other.subject);
}

async function publishDraft() {
  const { state, problems } = await publish();
  if (state) {
    notify("success", `Published as revision ${state.published}. `, make("a.alert-link", { href: "../" }, "Go to the line to run it"));
  } else if (problems) {
    notify("warning", `The line is not published: it has ${counted(problems.length, "error")}.`);
    showProblems(problems);
    showPane("problems");
  }
}

async function arrange() {
  await change(() => ({ do: "move", positions: positions(arranged()) }));
  canvas.viewport.fit();
}

// Each has what it does, and may have when it applies, as a function of the selected component or transition.
export const commands = {
  undo: { run: undo },
  redo: { run: redo },
  publish: { run: publishDraft },
  debug: { run: runDebug },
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
  duplicate: {
    applies: (part) => part?.id,
    run: ({ id }) => reshape(() => ({ do: "duplicate", id, position: freePlace(places().get(id)), positions: positions() }), newest),
  },
  remove: {
    applies: (part) => part,
    run: ({ id, index }) =>
      reshape(() => ({ ...(id ? { do: "remove", id } : { do: "disconnect", index }), positions: positions() }), () => "line"),
  },
  earlier: { applies: (part) => part?.from && neighbour(part, -1), run: () => reorder(-1) },
  later: { applies: (part) => part?.from && neighbour(part, 1), run: () => reorder(1) },
};

export const applies = (name) => Boolean(commands[name].applies?.(selected()) ?? !commands[name].applies);

// A command on the selection waits for the queue, which may rename, renumber or remove what is selected.
export async function run(name) {
  if (commands[name].applies && name !== "upload") await inTurn();
  if (applies(name)) commands[name].run(selected());
}

on("add", add);
on("connect", (ends) => connect({ ...ends, fixed: true }));
on("drop", ({ entry, family, at, over }) => {
  if (family !== "source" && part(over)?.from) return insert(entry, part(over));
  showPane("properties");
  reshape(() => ({ do: "add", entry, position: freePlace(at), positions: positions() }), newest);
});
