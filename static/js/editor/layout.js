// Where components stand.
import { draft } from "./draft.js";

export const SIZE = { width: 152, height: 48 };
export const GRID = 8;
export const [LEAST_NOTE, MOST_NOTE] = [40, 10_000];
const NOTE_SIZE = { width: 208, height: 80 };
const ROW = 80;
const COLUMN = SIZE.width + 64;
const MOST_LABEL_CHARACTERS = 24;

const snapped = (number) => Math.round(number / GRID) * GRID;

export function labelOf({ label, condition, carriesWords, secondary }) {
  const words = [secondary ? "secondary" : "", label || condition || carriesWords].filter(Boolean).join(": ");
  const letters = [...words.replace(/\s+/g, " ")];
  return letters.length > MOST_LABEL_CHARACTERS ? `${letters.slice(0, MOST_LABEL_CHARACTERS - 1).join("")}…` : letters.join("");
}

// What tells transitions apart from one edit to the next, which their indexes do not.
export function keysOf(transitions) {
  const seen = new Map();
  return transitions.map(({ from, to, carries }) => {
    const ends = `${from} ${to} ${carries}`;
    return `${ends} ${seen.set(ends, (seen.get(ends) ?? 0) + 1).get(ends)}`;
  });
}

// Notes that have no place stand in a row above the line.
export function frameOf(note) {
  const unplaced = draft.state.notes.filter(({ position }) => !position).indexOf(note);
  const size = note.size ?? NOTE_SIZE;
  return { size, position: note.position ?? { x: unplaced * (NOTE_SIZE.width + 2 * GRID), y: -size.height - 4 * GRID } };
}

// The transitions of a fork run together at first, so their labels stand further on.
export const forks = ({ from, to }) => draft.state.transitions.some((other) => other.from === from && other.to !== to);

// Every component's place in a fresh layout, as pairs of an id and a position.
export function arranged() {
  const { components, transitions } = draft.state;
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", align: "UL", nodesep: ROW - SIZE.height, ranksep: 36, edgesep: 8 });
  for (const { subject } of components) graph.setNode(subject, { ...SIZE });
  // dagre draws the last of a fork's edges at the top.
  for (const transition of transitions.toReversed()) {
    const label = 20 + labelOf(transition).length * 6 + (transition.carries ? 16 : 0);
    const width = forks(transition) ? Math.max(label, label * 1.5 - 30) : label;
    const edge = { width, height: 1, labelpos: "c", weight: transition.secondary ? 1 : 4 };
    graph.setEdge(`component:${transition.from}`, `component:${transition.to}`, edge);
  }
  dagre.layout(graph);
  const corner = ({ x, y }) => ({ x: snapped(x - SIZE.width / 2), y: snapped(y - SIZE.height / 2) });
  return new Map(components.map(({ id, subject }) => [id, corner(graph.node(subject))]));
}

// The first place at or below a point where nothing stands.
export function freePlace({ x, y }, taken = places().values()) {
  const others = [...taken];
  const place = { x: snapped(x), y: snapped(y) };
  const overlaps = (other) => Math.abs(other.x - place.x) < SIZE.width + GRID && Math.abs(other.y - place.y) < SIZE.height + GRID;
  while (others.some(overlaps)) place.y += ROW;
  return place;
}

const known = new WeakMap();

// The stored places, and one for each component that has none.
export function places() {
  if (!known.has(draft.state)) known.set(draft.state, placed());
  return known.get(draft.state);
}

function placed() {
  const { components } = draft.state;
  const found = new Map(components.filter(({ position }) => position).map(({ id, position }) => [id, position]));
  if (found.size === components.length) return found;
  if (!found.size) return arranged();
  for (const [id, place] of arranged()) if (!found.has(id)) found.set(id, freePlace(place, found.values()));
  return found;
}

export function placeAfter(origin, carries) {
  const [place, all] = [places().get(origin?.id), [...places().values()]];
  if (!place) return freePlace({ x: Math.min(...all.map(({ x }) => x), ...(all.length ? [] : [0])), y: all[0]?.y ?? 0 });
  const labelRoom = carries === "unmatched" ? 160 : origin.compares ? 72 : 0;
  return freePlace({ x: place.x + COLUMN + labelRoom, y: place.y });
}

// New places for a component and for all that stand to its right, which free its own.
export function makingRoom(id) {
  const edge = places().get(id).x - SIZE.width;
  return [...places()].filter(([, { x }]) => x > edge).map(([name, { x, y }]) => [name, { x: x + COLUMN, y }]);
}

// For an operation: fixes every component where it is shown, so that none jumps when the line's shape changes.
export const positions = (moved = []) => Object.fromEntries([...places(), ...moved]);
