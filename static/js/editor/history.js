// Keeps what can be undone in the tab's storage, so that it outlasts a reload or a visit to another page.
import { storageKey } from "./dom.js";
import { draft } from "./draft.js";

const KEY = storageKey("history");

// Steps share nearly all their components, so each distinct piece of a document is stored once.
function packed(past, future) {
  const pieces = new Map();
  function number(value) {
    const text = JSON.stringify(value);
    if (!pieces.has(text)) pieces.set(text, pieces.size);
    return pieces.get(text);
  }
  const pack = (document) => Object.entries(document).map(([name, value]) => [name, Array.isArray(value) ? value.map(number) : number(value)]);
  const [before, after] = [past, future].map((steps) => steps.map((step) => [pack(step.before), pack(step.after)]));
  return JSON.stringify({ published: draft.state.published, past: before, future: after, pieces: [...pieces.keys()] });
}

function keep() {
  for (let most = Math.max(1, draft.past.length, draft.future.length); most; most >>= 1) {
    try {
      return sessionStorage.setItem(KEY, packed(draft.past.slice(-most), draft.future.slice(-most)));
    } catch {
      // The storage is full, so the older half of the steps goes.
      sessionStorage.removeItem(KEY);
    }
  }
}

const kept = JSON.parse(sessionStorage.getItem(KEY));
// As on the page that publishes, undo does not go back past a publication.
if (kept?.published === draft.state.published) {
  const pieces = kept.pieces.map((text) => JSON.parse(text));
  const unpack = (entries) => Object.fromEntries(entries.map(([name, at]) => [name, Array.isArray(at) ? at.map((each) => pieces[each]) : pieces[at]]));
  for (const side of ["past", "future"]) draft[side] = kept[side].map(([before, after]) => ({ before: unpack(before), after: unpack(after) }));
}

addEventListener("pagehide", keep);
document.addEventListener("visibilitychange", () => document.hidden && keep());
