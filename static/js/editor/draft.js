// The draft as the page knows it: the selection, the queue of changes to save, and what can be undone.
//
// Events: "state" when saved changes are to be drawn, "edited" when more than places changed, "select" when the
// selection or the stored values behind its form changed, and "saving" when the queue fills or empties.
import { ask, byId, notify, pause } from "./dom.js";
import { post } from "./server.js";

const MOST_UNDONE = 200;
const events = new EventTarget();
export const on = (type, listener) => events.addEventListener(type, ({ detail }) => listener(detail));
export const emit = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const draft = {
  state: JSON.parse(byId("state").textContent),
  subject: "line",
  past: [],
  future: [],
  waiting: 0,
  // What was typed has been refused, so the form holds more than the draft.
  refused: false,
  // Saves what has been typed and is not yet in the queue.
  typed: null,
};
let queue = Promise.resolve();
let lastGesture = null;

export const part = (subject) => [...draft.state.components, ...draft.state.transitions].find((each) => each.subject === subject);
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

async function send(action, fields) {
  for (let notice; ; ) {
    const body = new FormData();
    for (const [name, value] of [...fields, ["version", draft.state.version]]) body.append(name, value);
    const answer = await post(action, body);
    notice?.remove();
    if (answer.again) {
      notice = notify("danger", `${answer.refused} Your changes are not saved yet: keep this page open.`);
      await pause(2000);
    } else if (answer.conflict) {
      await settle(answer);
    } else {
      if (answer.refused) notify("warning", answer.refused);
      return answer;
    }
  }
}

async function settle({ conflict, version }) {
  byId("conflict-reason").textContent = conflict;
  if ((await ask(byId("conflict-dialog"))) !== "mine") {
    removeEventListener("beforeunload", warnOfLoss);
    location.reload();
    await new Promise(() => {});
  }
  draft.state.version = version;
  const { state } = await send("change", [["operation", JSON.stringify({ do: "restore", document: draft.state.document })]]);
  draft.state = state ?? draft.state;
}

// Consecutive changes of one gesture, such as typing in one field, are undone together.
function take(state, gesture) {
  const changed = state.version !== draft.state.version;
  if (changed) {
    if (!gesture || gesture !== lastGesture) draft.past = [...draft.past.slice(-MOST_UNDONE), draft.state.document];
    draft.future = [];
    lastGesture = gesture;
  }
  draft.state = state;
  return changed;
}

function reshaped(subject = draft.subject) {
  draft.subject = part(subject) ? subject : "line";
  emit("edited");
  emit("select");
}

// `operation` may be a function of the draft as it is when its turn comes. `next` gives the subject to select after it.
export function change(operation, { next, gesture } = {}) {
  return saving(async () => {
    const wanted = operation instanceof Function ? operation() : operation;
    const { state } = wanted ? await send("change", [["operation", JSON.stringify(wanted)]]) : {};
    if (state && take(state, gesture) && wanted.do !== "move") reshaped(next?.(state));
    return Boolean(state);
  });
}

// `form` is `{ subject }`, and follows a component whose id changes.
export function save(form, fields, control) {
  return saving(async () => {
    const answer = await send("save", [...fields, ["subject", form.subject]]);
    draft.refused = !answer.state;
    if (draft.refused) return answer;
    if (draft.subject === form.subject) draft.subject = answer.subject;
    form.subject = answer.subject;
    if (take(answer.state, control && `${form.subject} ${control}`)) emit("edited");
    return answer;
  });
}

function travel(from, to) {
  return saving(async () => {
    const document = draft[from].at(-1);
    const { state } = document ? await send("change", [["operation", JSON.stringify({ do: "restore", document })]]) : {};
    if (!state) return;
    draft[from].pop();
    draft[to].push(draft.state.document);
    draft.state = state;
    lastGesture = null;
    reshaped();
  });
}
export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");

export function publish() {
  return saving(async () => {
    let answer = await send("publish", []);
    while (answer.stops && confirm(["If you publish this:", ...answer.stops, "Publish it anyway?"].join("\n\n"))) {
      answer = await send("publish", [["confirm", answer.confirmation]]);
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

// A change of nothing, which brings another person's change to light before more work is built on the old draft.
export const confirmVersion = () => change({ do: "move" });

function warnOfLoss(event) {
  if (draft.waiting || draft.typed || draft.refused) event.preventDefault();
}
addEventListener("beforeunload", warnOfLoss);
