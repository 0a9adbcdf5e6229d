// Steps through a debug run, and stops at its breakpoints. The event "path" tells the canvas where the record is.
import { breakpoints } from "./breakpoints.js";
import { showPane } from "./dock.js";
import { byId, counted, notify } from "./dom.js";
import { emit, on } from "./draft.js";
import { conditionsNow, extent, isSample, record, recording } from "./recording.js";
import { showSteps } from "./steps.js";
import { Timeline } from "./timeline.js";

const panel = byId("debug-path");
let known = {};
// The record that is followed, its steps, and the index of the current one.
let current = null;

export function timeline() {
  if (known.run !== recording.run) known = { run: recording.run, timeline: new Timeline(recording) };
  return known.timeline;
}

export const followed = () => current?.record.position;
const say = (text) => (byId("debug-progress").textContent = text);

function show(record, indexIn) {
  const steps = timeline().stepsOf(record);
  current = { record, steps, at: Math.max(0, indexIn(steps)) };
  const step = steps[current.at];
  const taken = steps.flatMap(({ ways }) => ways.filter(({ crossed }) => crossed.length).map(({ transition }) => transition.subject));
  panel.hidden = false;
  byId("debug-position").textContent = record.position;
  say(`${step.stops ? "At a breakpoint, step" : "Step"} ${current.at + 1} of ${steps.length}`);
  panel.querySelector("[data-command=stepBack]").ariaDisabled = current.at === 0;
  showSteps(steps, current.at, (at) => {
    show(record, () => at);
    panel.querySelector("[aria-current] > button").focus();
  });
  emit("path", { subjects: new Set([...steps.map(({ subject }) => subject), ...taken]), step: step.subject });
}

export function stop() {
  const hadFocus = panel.contains(document.activeElement);
  current = null;
  panel.hidden = true;
  if (hadFocus) (byId("debug-records").querySelector(".table-active button") ?? byId("debug-tab")).focus();
  emit("path", null);
}

// Gives whether there is a run of the draft and the conditions as they are.
async function ready() {
  showPane("debug");
  const { run, stale, asked, message } = recording;
  return (run && !stale && !message && asked.conditions === conditionsNow()) || record();
}

async function follow({ id, position }) {
  if (!(await ready())) return;
  const found = timeline().recordAt(id, position);
  if (!found) return void notify("info", `The way of ${position} was not kept.`);
  show(found, (steps) => steps.findIndex((step) => step.id === id && !step.transition));
  panel.querySelector("[data-command=stepOn]").focus();
}

export function stepBack() {
  if (current) show(current.record, () => current.at - 1);
}

// After a record's last component comes the next record's first.
export async function stepOn() {
  if (!(await ready())) return;
  if (current && current.at + 1 < current.steps.length) return show(current.record, () => current.at + 1);
  const next = timeline().records[current ? current.record.rank + 1 : 0];
  if (next) show(next, () => 0);
  else say("This is the last step of the last record.");
}

export async function nextRecord() {
  if (!(await ready())) return;
  if (!current) return stepOn();
  const { subject } = current.steps[current.at];
  const here = timeline().recordsAt(subject);
  const next = here[here.indexOf(current.record) + 1];
  if (next) show(next, (steps) => steps.findIndex((step) => step.subject === subject));
  else say(`No more records come here${isSample() ? " among those kept" : ""}.`);
}

// Goes to the next breakpoint that is met, if there is one.
function toNextStop() {
  const later = current?.steps.findIndex((step, at) => at > current.at && step.stops) ?? -1;
  if (later >= 0) return show(current.record, () => later), true;
  const stopped = breakpoints().flatMap((point) => timeline().stoppedBy(point));
  const [next] = stopped.filter(({ rank }) => rank > (current?.record.rank ?? -1)).sort((one, other) => one.rank - other.rank);
  if (next) show(next, (steps) => steps.findIndex(({ stops }) => stops));
  return Boolean(next);
}

export async function goOn() {
  if (!(await ready()) || toNextStop()) return;
  const conditional = breakpoints().some(({ condition }) => condition);
  const worthSearching = conditional && isSample() && !recording.asked.whole && !recording.run.failed;
  if (worthSearching && (!(await record({ whole: true })) || toNextStop())) return;
  const { run } = recording;
  const verdict = current ? "No more records meet a breakpoint" : "No record meets a breakpoint";
  stop();
  const cut = run.foundTooMany ? " More records met the condition than a run keeps. Narrow it to see the others." : "";
  if (run.failed) notify("warning", `The run failed after ${counted(run.read, "record")}. ${verdict} before that.`);
  else notify("info", `The debug run has ended, after ${extent(run)}. ${cut || (breakpoints().length ? `${verdict}${!conditional && isSample() ? " among those kept" : ""}.` : "")}`);
}

// A new run keeps the place, so the effect of an edit shows on the record that is followed.
function resume() {
  if (!current) return;
  if (!recording.run) return stop();
  if (recording.stale) return void emit("path", null);
  const { id, position } = current.record;
  const [found, { subject }] = [timeline().recordAt(id, position), current.steps[current.at]];
  if (found) show(found, (steps) => (steps.some((step) => step.subject === subject) ? steps.findIndex((step) => step.subject === subject) : Math.min(current.at, steps.length - 1)));
  else stop();
}

on("follow", follow);
on("recorded", resume);
on("breakpoints", resume);
