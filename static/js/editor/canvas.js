// The canvas: draws the draft, and turns drags into events. "connect" and "drop" ask for a change.
import { byId } from "./dom.js";
import { change, component, draft, emit, on, select, titleOf } from "./draft.js";
import { markOf, problemsOf } from "./inspection.js";
import { GRID, places, positions, SIZE } from "./layout.js";
import { Arrow, Box, dressArrow, dressBox } from "./shapes.js";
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
  interactive: { linkMove: false, labelMove: false },
  defaultLink: () => new Arrow(),
  defaultAnchor: (view, magnet, reference, options, end, { model }) => {
    const box = view.model.getBBox();
    return end === "source" ? box.rightMiddle() : box.leftMiddle().offset(0, model.get("secondary") ? 14 : 0);
  },
  defaultConnectionPoint: { name: "anchor" },
  highlighting: { default: { name: "addClass", options: { className: "shape-target" } } },
  validateConnection: (from, port, to) => to !== from && to.model.isElement() && to.model.attr("root/data-family") !== "source",
});
export const viewport = new Viewport(paper);

// What the debug run adds: the count of each transition, the subjects on a record's path, and its current step.
let overlay = {};
let dragged = null;

const elementOf = (subject) => graph.getCell(subject)?.findView(paper)?.el;
// A transition that is still being drawn has an id from JointJS.
const isPart = (id) => id.includes(":");
const idOf = (cell) => cell.id.slice("component:".length);

export function focus(subject) {
  elementOf(subject)?.focus({ preventScroll: true });
}

export function reveal(subject) {
  const cell = graph.getCell(subject);
  if (cell && byId("canvas").checkVisibility()) viewport.reveal(cell.getBBox());
}

// Shows the whole line while that leaves it legible, and otherwise the part that is being worked on.
export function keepInView(subject) {
  if (!viewport.showsAll() && viewport.scaleToFit() >= LEGIBLE_SCALE) viewport.fit();
  reveal(subject);
}

// Transitions between the same two components bow apart.
function spread() {
  const groups = Map.groupBy(graph.getLinks(), (arrow) => `${arrow.source().id} ${arrow.target().id}`);
  for (const arrows of groups.values()) {
    arrows.forEach((arrow, at) => {
      if (arrows.length === 1) return arrow.vertices([]);
      const middle = arrow.getSourceElement().getBBox().center().lerp(arrow.getTargetElement().getBBox().center(), 0.5);
      arrow.vertices([middle.offset(0, (at - (arrows.length - 1) / 2) * PARALLEL_GAP).toJSON()]);
    });
  }
}

function mark() {
  for (const { id } of graph.getCells()) {
    const element = elementOf(id);
    if (!element) continue;
    element.ariaPressed = id === draft.subject;
    element.dataset.subject = id;
    element.dataset.mark = markOf(problemsOf(id));
    element.dataset.path = overlay.path ? (id === overlay.step && "step") || (overlay.path.has(id) ? "on" : "off") : "";
  }
}

export function draw() {
  if (!byId("canvas").checkVisibility()) return;
  const { components, transitions } = draft.state;
  const [subjects, at] = [new Set([...components, ...transitions].map(({ subject }) => subject)), places()];
  graph.removeCells(graph.getCells().filter(({ id }) => isPart(id) && !subjects.has(id)));
  for (const each of components) {
    const box = graph.getCell(each.subject) ?? new Box({ id: each.subject, z: 1 }).addTo(graph);
    if (box !== dragged && !draft.waiting) box.position(at.get(each.id).x, at.get(each.id).y);
    dressBox(box, each, problemsOf(each.subject));
  }
  for (const each of transitions) {
    const ends = { source: { id: `component:${each.from}` }, target: { id: `component:${each.to}` }, secondary: each.secondary };
    const arrow = graph.getCell(each.subject)?.set(ends) ?? new Arrow({ id: each.subject, ...ends }).addTo(graph);
    dressArrow(arrow, each, titleOf(each.subject), overlay.counts?.[each.index]);
    arrow.findView(paper).requestConnectionUpdate();
  }
  spread();
  mark();
  byId("canvas-hint").hidden = components.length > 0;
}

function moved(box, gesture) {
  const place = box.position().toJSON();
  change(() => component(idOf(box)) && { do: "move", positions: positions([[idOf(box), place]]) }, { gesture });
}

export function nudge(subject, columns, rows) {
  const box = graph.getCell(subject).translate(columns * GRID, rows * GRID);
  spread();
  reveal(subject);
  moved(box, `move ${subject}`);
}

paper.on("element:pointermove", ({ model }) => {
  dragged = model;
  spread();
});
paper.on("element:pointerup", () => {
  if (dragged) moved(dragged);
  dragged = null;
});
paper.on("cell:pointerdown", ({ model }) => {
  if (!isPart(model.id)) return;
  focus(model.id);
  emit("pick", model.id);
});
paper.on("cell:pointerdblclick", ({ model }) => emit("open", { subject: model.id }));
paper.on("element:pointerclick", ({ model }, { target }) => {
  if (target.closest(".shape-mark, .shape-markText")) emit("open", problemsOf(model.id)[0]);
});
paper.on("blank:pointerclick", () => emit("pick", "line"));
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
byId("canvas").addEventListener("dragover", (event) => event.dataTransfer.types.includes("text/x-entry") && event.preventDefault());
byId("canvas").addEventListener("drop", (event) => {
  event.preventDefault();
  const { x, y } = paper.clientToLocalPoint(event.clientX, event.clientY);
  const over = event.target.closest("[data-subject]")?.dataset.subject;
  emit("drop", { ...JSON.parse(event.dataTransfer.getData("text/x-entry")), over, at: { x: x - SIZE.width / 2, y: y - SIZE.height / 2 } });
});

on("state", draw);
on("problems", () => draft.waiting || draw());
on("select", mark);
on("overlay", (given) => {
  overlay = given;
  if (!draft.waiting) draw();
  if (overlay.step) reveal(overlay.step);
});
