// How many records crossed each transition: in the run that the tab Run shows, or else in the last debug run.
import { paneIs } from "./dock.js";
import { byId } from "./dom.js";
import { draft, emit, on } from "./draft.js";
import { keysOf } from "./layout.js";
import { extent, recording } from "./recording.js";

let ofRun = null;

function ofRecording() {
  const { run, outline, stale } = recording;
  if (!run?.transitions.some(({ crossed }) => crossed)) return null;
  return { outline, stale, counts: run.transitions.map(({ crossed }) => crossed?.count), words: `Counts are of ${extent(run)}` };
}

const shown = () => (paneIs("run") && ofRun) || ofRecording();

// By the index of each transition in the draft, which edits may have changed since.
export function counts() {
  const { outline, counts: numbers } = shown() ?? {};
  const known = new Map(outline ? keysOf(outline.transitions).map((key, index) => [key, numbers[index] ?? undefined]) : []);
  return keysOf(draft.state.transitions).map((key) => known.get(key));
}

function announce() {
  const { words, stale } = shown() ?? {};
  byId("counts-legend").textContent = words ? `${words}${stale ? ", before the last edit" : ""}.` : "";
  byId("stage").dataset.stale = Boolean(stale);
  // An edit is drawn when it is saved.
  if (!draft.waiting) emit("counts");
}

export function showCountsOfRun(number, numbers, outline) {
  ofRun = { outline, counts: numbers, words: `Counts are of run ${number}` };
  announce();
}

on("recorded", announce);
on("pane", announce);
