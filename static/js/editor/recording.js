// The last debug run, which is made again after each edit. The event "recorded" follows each change to it.
import { breakpoints } from "./breakpoints.js";
import { byId, counted, pause } from "./dom.js";
import { confirmVersion, draft, emit, inTurn, on } from "./draft.js";
import { attempt } from "./server.js";

const REFRESH_PAUSE = 300;
const [form, automatic] = [byId("debug-form"), byId("debug-automatic")];

export const recording = {
  run: null,
  // The draft as it was run, and what was asked of the run.
  outline: null,
  asked: null,
  problems: [],
  // The draft has changed since.
  stale: false,
  // What is going on, or why there is no run.
  message: "",
};
let [edits, requests, queue] = [0, 0, Promise.resolve()];

export const titleIn = (id) => recording.outline.components.find((component) => component.id === id)?.title ?? id;
export const traced = (id) => recording.run.components.find((component) => component.id === id);
export const extent = ({ partial, read }) => `${partial ? "the first" : "all"} ${counted(read, "record")}`;
export const conditionsNow = () => JSON.stringify(Object.fromEntries(breakpoints().filter(({ condition }) => condition).map((each) => [each.subject, each.condition])));

// Whether there are records that the run did not read, or did not keep.
export function isSample() {
  const { partial, components } = recording.run;
  return partial || components.some(({ loose, entered, left }) => !loose && [entered, left].some(({ count, passages }) => count > passages.length));
}

function update(changes) {
  Object.assign(recording, changes);
  emit("recorded");
}

async function take(options) {
  await inTurn();
  const [outline, editsBefore] = [draft.state, edits];
  const limit = form.elements.limit.validity.valid ? form.elements.limit.value : form.elements.limit.defaultValue;
  const asked = { limit, conditions: conditionsNow(), ...options };
  const answer = await attempt("debug", { ...asked, version: outline.version });
  if (answer.conflict && (await confirmVersion())) return take(options);
  const run = answer.components ? answer : null;
  const refusal = answer.refused ?? answer.conflict;
  const message = run ? "" : refusal ? `The debug run did not finish. ${refusal}` : "The line cannot run yet.";
  const stale = edits !== editsBefore;
  // Drawing the same again would only take the focus away.
  if (run && !stale && !recording.stale && !recording.message && JSON.stringify([run, asked]) === JSON.stringify([recording.run, recording.asked])) return true;
  update({ run, outline, asked, message, stale, problems: answer.problems ?? [] });
  return Boolean(run) && !stale;
}

function inOrder(work) {
  const done = queue.then(work);
  queue = done.catch(reportError);
  return done;
}

// Gives whether there is now a run of the draft as it is. `options` are `whole` and `find`.
export function record(options = {}) {
  const message = options.whole ? "Running the whole input…" : "Running…";
  requests++;
  update({ message });
  return inOrder(() => (update({ message }), take(options)));
}

async function refresh() {
  const turn = ++requests;
  await pause(REFRESH_PAUSE);
  // What a search of the whole input found stays until the draft changes.
  const wanted = () => turn === requests && automatic.checked && (recording.stale || !recording.run || !recording.asked.whole);
  inOrder(() => wanted() && take({}));
}

automatic.checked = localStorage.getItem("editor-refresh") !== "false";
automatic.addEventListener("change", () => {
  localStorage.setItem("editor-refresh", automatic.checked);
  refresh();
});
on("edited", () => {
  edits++;
  if (!recording.stale) update({ stale: true });
});
// After the check and not beside it, so that both are done by one process of the server's.
on("problems", refresh);
on("breakpoints", () => recording.asked?.conditions !== conditionsNow() && refresh());
