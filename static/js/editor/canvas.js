// The canvas: draws the draft, and turns drags into events. "connect" and "drop" ask for a change.
import { selectWithBand } from "./band.js";
import { conditionAt } from "./breakpoints.js";
import { counts } from "./counts.js";
import { byId } from "./dom.js";
import { change, draft, emit, on, part, select, titleOf } from "./draft.js";
import { markOf, problemsOf } from "./inspection.js";
import { frameOf, GRID, keysOf, LEAST_NOTE, MOST_NOTE, places, positions, SIZE } from "./layout.js";
import { chosen, group, isSelected, toggle } from "./selection.js";
import { Arrow, Box, dressArrow, dressBox, dressSticker, Sticker } from "./shapes.js";
import { Viewport } from "./viewport.js";

const PARALLEL_GAP = 44;
const LEGIBLE_SCALE = 0.65;
const graph = new joint.dia.Graph();
// The page's policy allows no style element.
const Paper = joint.dia.Paper.extend({ stylesheet: "" });
const paper = new Paper({
  el: byId("canvas"),
  model: graph,
  width: "100%",
  height: "100%",
  gridSize: GRID,
  clickThreshold: 4,
  linkPinning: false,
  snapLinks: { radius: 40 },
  markAvailable: false,
  preventDefaultBlankAction: false,
  interactive: { linkMove: false, labelMove: false, elementMove: false },
  defaultLink: () => new Arrow(),
  defaultAnchor: (view, magnet, reference, options, end, { model }) => {
    const box = view.model.getBBox();
    return end === "source" ? box.rightMiddle() : box.leftMiddle().offset(0, model.get("secondary") ? 14 : 0);
  },
  defaultConnectionPoint: { name: "anchor" },
  highlighting: { default: { name: "addClass", options: { className: "shape-target" } } },
  validateConnection: (from, port, to) => to !== from && to.model instanceof Box && to.model.attr("root/data-family") !== "source",
});
export const viewport = new Viewport(paper);
selectWithBand(paper, viewport);

// The cell of each subject. An arrow's id is not its subject, so that it need not be drawn again when that changes.
let cells = new Map();
// The subjects on the way of the record that the debugger follows, and its current step.
let path = null;
// Where a drag began, whether it resizes, the problem whose mark it began on, and the cells that it moves, each with
// the area that it had.
let drag = null;
let pointer = null;

const elementOf = (subject) => cells.get(subject)?.findView(paper)?.el;
const chosenCells = () => chosen().flatMap(({ subject }) => cells.get(subject) ?? []);
const idOf = (cell) => cell.id.slice("component:".length);

export function focus(subject) {
  (elementOf(subject) ?? byId("canvas")).focus({ preventScroll: true });
}

export function reveal(...subjects) {
  const area = graph.getCellsBBox(subjects.flatMap((subject) => cells.get(subject) ?? []));
  if (area && byId("canvas").checkVisibility()) viewport.reveal(area);
}

// Shows the whole line while that leaves it legible, and otherwise the part that is being worked on.
export function keepInView(...subjects) {
  if (!byId("canvas").checkVisibility()) return;
  if (!viewport.showsAll() && viewport.scaleToFit() >= LEGIBLE_SCALE) viewport.fit();
  reveal(...subjects);
}

// Where the pointer is, if it is on the empty canvas, and otherwise beneath the selection or the whole line.
export function freeSpot() {
  const onBlank = pointer && document.elementFromPoint(pointer.clientX, pointer.clientY) === paper.svg;
  const around = graph.getCellsBBox(chosenCells()) ?? graph.getBBox();
  const spot = onBlank ? paper.clientToLocalPoint(pointer.clientX, pointer.clientY) : (around?.bottomLeft().offset(0, 4 * GRID) ?? new g.Point());
  return spot.snapToGrid(GRID).toJSON();
}

// The bends of one of the transitions between two components. Several bow apart, and one that leads back goes round.
function bends(arrow, at, count) {
  const [from, to] = [arrow.getSourceElement().getBBox(), arrow.getTargetElement().getBBox()];
  if (to.x < from.x && Math.abs(to.y - from.y) < 2 * SIZE.height) {
    const y = Math.max(from.y, to.y) + SIZE.height + GRID + at * PARALLEL_GAP;
    return [{ x: from.x + from.width, y }, { x: to.x, y }];
  }
  return count > 1 ? [from.center().lerp(to.center(), 0.5).offset(0, (at - (count - 1) / 2) * PARALLEL_GAP).toJSON()] : [];
}

function spread() {
  const groups = Map.groupBy(graph.getLinks().filter((arrow) => arrow.target().id), (arrow) => `${arrow.source().id} ${arrow.target().id}`);
  for (const arrows of groups.values()) {
    arrows.forEach((arrow, at) => {
      const wanted = bends(arrow, at, arrows.length);
      if (wanted.length || arrow.get("vertices")?.length) arrow.vertices(wanted);
    });
  }
}

function mark() {
  for (const subject of cells.keys()) {
    const element = elementOf(subject);
    const marks = {
      "aria-pressed": String(isSelected(subject)),
      "data-subject": subject,
      "data-mark": markOf(problemsOf(subject)),
      "data-path": path && !subject.startsWith("note:") ? (subject === path.step && "step") || (path.subjects.has(subject) ? "on" : "off") : "",
    };
    for (const [name, value] of Object.entries(marks)) if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

// Tab takes the boxes in the order of their layers, so one that an undo brings back goes between its neighbours.
function layerAt(index) {
  const layers = draft.state.components.map(({ subject }) => graph.getCell(subject)?.get("z"));
  const [below, above] = [layers[index - 1] ?? 0, layers.slice(index).find(Boolean)];
  return above ? (below + above) / 2 : below + 1;
}

export function draw() {
  if (!byId("canvas").checkVisibility()) return;
  const { components, transitions, notes } = draft.state;
  const [at, keys, crossed, drawn] = [places(), keysOf(transitions), counts(), new Map()];
  const isFree = (cell) => !drag?.areas.has(cell) && !draft.waiting;
  const stops = (each) => conditionAt(each) !== undefined;
  for (const each of notes) {
    const { position, size } = frameOf(each);
    const sticker = graph.getCell(each.subject) ?? new Sticker({ id: each.subject, note: each.note, position, size }).addTo(graph);
    if (isFree(sticker)) sticker.set({ position, size });
    dressSticker(sticker, sticker.findView(paper).el, each);
    drawn.set(each.subject, sticker);
  }
  for (const [index, each] of components.entries()) {
    const position = at.get(each.id);
    const box = graph.getCell(each.subject) ?? new Box({ id: each.subject, z: layerAt(index), position }).addTo(graph);
    if (isFree(box)) box.position(position.x, position.y);
    dressBox(box, each, problemsOf(each.subject).length, stops(each));
    drawn.set(each.subject, box);
  }
  for (const each of transitions) {
    const id = `transition ${keys[each.index]} ${each.secondary}`;
    const ends = { source: { id: `component:${each.from}` }, target: { id: `component:${each.to}` }, secondary: each.secondary };
    const arrow = graph.getCell(id) ?? new Arrow({ id, ...ends }).addTo(graph);
    dressArrow(arrow, each, titleOf(each.subject), crossed[each.index], stops(each));
    drawn.set(each.subject, arrow);
  }
  const kept = new Set(drawn.values());
  graph.removeCells([...cells.values()].filter((cell) => !kept.has(cell)));
  cells = drawn;
  spread();
  mark();
  byId("canvas-hint").hidden = components.length + notes.length > 0;
}

function store(moved, { resized, gesture } = {}) {
  const now = moved.map((cell) => ({ subject: cell.id, position: cell.position().toJSON(), ...(resized && { size: cell.size() }) }));
  const operation = () => {
    const there = now.filter(({ subject }) => part(subject));
    const boxes = there.filter(({ subject }) => part(subject).id).map(({ subject, position }) => [part(subject).id, position]);
    const frames = there.filter(({ subject }) => part(subject).note).map(({ subject, ...frame }) => [part(subject).note, frame]);
    return { do: "move", positions: positions(boxes), frames: Object.fromEntries(frames) };
  };
  change(operation, { gesture });
}

const resize = (sticker, width, height) => sticker.resize(...[width, height].map((side) => Math.min(MOST_NOTE, Math.max(LEAST_NOTE, side))));

export function nudge(columns, rows) {
  const moved = chosenCells().map((cell) => cell.translate(columns * GRID, rows * GRID));
  spread();
  reveal(...moved.map(({ id }) => id));
  store(moved, { gesture: `move ${moved.map(({ id }) => id)}` });
}

export function stretch(subject, columns, rows) {
  const { width, height } = cells.get(subject).size();
  store([resize(cells.get(subject), width + columns * GRID, height + rows * GRID)], { resized: true, gesture: `resize ${subject}` });
}

paper.on("cell:pointerdown", (view, event, x, y) => {
  const { subject } = view.el.dataset;
  if (!subject) return;
  const adding = view.model.isElement() && (event.shiftKey || event.ctrlKey || event.metaKey);
  if (adding) toggle(subject);
  else if (!group.has(subject)) emit("pick", subject);
  if (isSelected(subject)) focus(subject);
  if (adding || view.model.isLink()) return;
  const resizes = event.target.matches(".shape-corner");
  const problem = event.target.closest(".shape-mark, .shape-markText") && problemsOf(subject)[0];
  drag = { x, y, resizes, problem, areas: new Map((resizes ? [view.model] : chosenCells()).map((cell) => [cell, cell.getBBox()])) };
});
paper.on("element:pointermove", (view, event, x, y) => {
  if (!drag) return;
  const [right, down] = [x - drag.x, y - drag.y];
  drag.moved ||= Boolean(right || down);
  for (const [cell, area] of drag.areas) {
    if (drag.resizes) resize(cell, area.width + right, area.height + down);
    else cell.position(area.x + right, area.y + down);
  }
  spread();
});
paper.on("element:pointerup", ({ model }) => {
  if (drag?.moved) store([...drag.areas.keys()], { resized: drag.resizes });
  else if (drag?.problem) emit("open", drag.problem);
  else if (drag && group.size) emit("pick", model.id);
  drag = null;
});
paper.on("cell:pointerdblclick", ({ el }, { shiftKey, ctrlKey, metaKey }) => shiftKey || ctrlKey || metaKey || emit("open", { subject: el.dataset.subject }));
paper.on("link:connect", ({ model }) => {
  const ends = { from: idOf(model.getSourceElement()), to: idOf(model.getTargetElement()) };
  // JointJS is not done with the drag yet.
  setTimeout(() => {
    model.remove();
    emit("connect", ends);
  });
});

byId("canvas").addEventListener("focusin", ({ target }) => {
  const subject = target.closest("[data-subject]")?.dataset.subject;
  if (!subject) return;
  select(subject);
  if (target.matches(":focus-visible")) reveal(subject);
});
byId("canvas").addEventListener("pointermove", (event) => (pointer = event));
byId("canvas").addEventListener("pointerleave", () => (pointer = null));
byId("canvas").addEventListener("dragover", (event) => event.dataTransfer.types.includes("text/x-entry") && event.preventDefault());
byId("canvas").addEventListener("drop", (event) => {
  event.preventDefault();
  const { x, y } = paper.clientToLocalPoint(event.clientX, event.clientY);
  const over = event.target.closest("[data-subject]")?.dataset.subject;
  emit("drop", { ...JSON.parse(event.dataTransfer.getData("text/x-entry")), over, at: { x: x - SIZE.width / 2, y: y - SIZE.height / 2 } });
});

on("state", draw);
for (const type of ["problems", "counts", "breakpoints"]) on(type, () => draft.waiting || draw());
for (const type of ["select", "group"]) on(type, mark);
on("path", (given) => {
  path = given;
  mark();
  if (path) reveal(path.step);
});
