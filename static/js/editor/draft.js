// The draft as the page knows it: the selection, the queue of changes to save, and what can be undone.
//
// Events: "state" when saved changes are to be drawn, "edited" when more than places changed, "select" when the
// selection or the stored values behind its form changed, "saving" when the queue fills or empties, and "merged" when
// someone else's changes have come in.
import { askAbout } from "./clashes.js";
import { byId, notify, pause } from "./dom.js";
import { attempt } from "./server.js";

const MOST_UNDONE = 200;
const events = new EventTarget();
export const on = (type, listener) => events.addEventListener(type, ({ detail }) => listener(detail));
export const emit = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const draft = {
  state: JSON.parse(byId("state").textContent),
  subject: "line",
  // Each step is { before, after }: two documents, which differ only by what was done on this page.
  past: [],
  future: [],
  // The document that the form shows, while that lacks someone else's changes.
  behindForm: null,
  waiting: 0,
  // What was typed has been refused, so the form holds more than the draft.
  refused: false,
  // Saves what has been typed and is not yet in the queue.
  typed: null,
};
let queue = Promise.resolve();
let lastGesture = null;

export const part = (subject) => [...draft.state.components, ...draft.state.transitions, ...draft.state.notes].find((each) => each.subject === subject);
export const component = (id) => part(`component:${id}`);
export const selected = () => part(draft.subject);

export function titleOf(subject) {
  const found = part(subject);
  if (!found) return "Line settings";
  return found.title ?? `${component(found.from).title} → ${component(found.to).title}`;
}

export function select(subject) {
  if (subject === draft.subject) return;
  draft.typed?.();
  draft.subject = subject;
  emit("select");
}

// Does some work once everything before it is saved.
export function inTurn(work = () => {}) {
  draft.typed?.();
  const done = queue.then(work);
  queue = done.catch(reportError);
  return done;
}

function saving(work) {
  draft.waiting++;
  emit("saving");
  return inTurn(async () => {
    try {
      return await work();
    } finally {
      // Drawing sooner would pull back a component whose next move is still in the queue.
      if (--draft.waiting === 0) emit("state");
      emit("saving");
    }
  });
}

// Keeps trying until the server answers.
export async function send(action, fields) {
  for (let notice; ; ) {
    const body = new FormData();
    for (const [name, value] of [["version", draft.state.version], ...fields]) body.append(name, value);
    const answer = await attempt(action, body);
    notice?.remove();
    if (!answer.again) {
      if (answer.refused) notify("warning", answer.refused);
      return answer;
    }
    notice = notify("danger", `${answer.refused} Your changes are not saved yet: keep this page open.`);
    await pause(2000);
  }
}

const alike = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// Sends a change that was made to `base`. If that is not the stored draft, the server merges the two.
async function store(action, fields, base = draft.state.document) {
  const answers = {};
  for (let merging = !alike(base, draft.state.document); ; merging = true) {
    const context = Object.entries(merging ? { base: JSON.stringify(base), answers: JSON.stringify(answers) } : {});
    const answer = await send(action, [...fields, ...context]);
    if (answer.clashes) Object.assign(answers, await askAbout(answer));
    else if (!answer.conflict) return answer;
  }
}

const operate = (operation, base) => store("change", [["operation", JSON.stringify(operation)]], base);

// Takes the stored draft, and gives the step that this page added to it.
function take({ state, merged }) {
  const before = merged?.theirs ?? draft.state.document;
  if (!alike(before, draft.state.document)) {
    draft.behindForm ??= draft.state.document;
    notify("info", `${merged.editor} changed this line too. You now see both their changes and yours.`);
  }
  draft.state = state;
  return alike(before, state.document) ? null : { before, after: state.document };
}

// Consecutive changes of one gesture, such as typing in one field, are undone together.
function remember(step, gesture) {
  const last = draft.past.at(-1);
  if (gesture && gesture === lastGesture && alike(last?.after, step.before)) last.after = step.after;
  else draft.past = [...draft.past.slice(-MOST_UNDONE), step];
  draft.future = [];
  lastGesture = gesture;
}

// Someone else may have renamed, renumbered or removed what is selected.
const followed = (subject, merged) => (merged && !subject.startsWith("note:") ? (merged.subjects[subject] ?? "line") : subject);

function reshaped(subject) {
  draft.subject = part(subject) ? subject : "line";
  emit("edited");
  emit("select");
}

function caughtUp(subject) {
  draft.subject = subject;
  emit("edited");
  emit("merged");
}

// `operation` may be a function of the draft as it is when its turn comes. `next` gives the subject to select after it.
export function change(operation, { next, gesture } = {}) {
  return saving(async () => {
    const wanted = operation instanceof Function ? operation() : operation;
    const answer = wanted ? await operate(wanted) : {};
    if (!answer.state) return false;
    const [step, subject] = [take(answer), followed(draft.subject, answer.merged)];
    if (step) remember(step, gesture);
    if (answer.remarks.length) notify("info", answer.remarks.join("\n"));
    if (step && wanted.do !== "move") reshaped(next?.(answer.state, step) ?? subject);
    else if (answer.merged) caughtUp(subject);
    return true;
  });
}

// `form` is `{ subject }`, and follows a component whose id changes.
export function save(form, fields, control) {
  return saving(async () => {
    const answer = await store("save", [...fields, ["subject", form.subject]], draft.behindForm ?? undefined);
    draft.refused = !answer.state;
    if (draft.refused) return answer;
    const stillSelected = draft.subject === (form.selected ?? form.subject);
    const step = take(answer);
    draft.behindForm = answer.merged?.mine ?? null;
    form.subject = answer.subject;
    form.selected = followed(form.subject, answer.merged);
    if (step) remember(step, control && `${form.subject} ${control}`);
    if (stillSelected) draft.subject = form.selected;
    if (answer.merged) caughtUp(part(draft.subject) ? draft.subject : "line");
    else if (step) emit("edited");
    return answer;
  });
}

// Takes one step back or forth, and leaves alone what others have done since.
function travel(from, to, start, end) {
  return saving(async () => {
    const step = draft[from].at(-1);
    const answer = step ? await operate({ do: "restore", document: step[end] }, step[start]) : {};
    if (!answer.state) return;
    draft[to].push(draft[from].pop());
    take(answer);
    lastGesture = null;
    reshaped(draft.subject);
  });
}
export const undo = () => travel("past", "future", "after", "before");
export const redo = () => travel("future", "past", "before", "after");

export function publish(fields) {
  return saving(async () => {
    let answer = await send("publish", fields);
    while (answer.stops && confirm(["If you publish this:", ...answer.stops, "Publish it anyway?"].join("\n\n"))) {
      answer = await send("publish", [...fields, ["confirm", answer.confirmation]]);
    }
    if (answer.state) {
      draft.state = answer.state;
      // Undoing a rename would now change a published id.
      draft.past = [];
      draft.future = [];
      emit("select");
    }
    return answer;
  });
}

// A change of nothing, which brings in what others have changed.
export const confirmVersion = () => change({ do: "move" });

function warnOfLoss(event) {
  if (draft.waiting || draft.typed || draft.refused) event.preventDefault();
}
addEventListener("beforeunload", warnOfLoss);
