// Copies and pastes components and notes, as YAML text.
import { ask, byId, notify } from "./dom.js";
import { confirmVersion, draft, inTurn } from "./draft.js";
import { places } from "./layout.js";
import { wordsFor } from "./selection.js";
import { post } from "./server.js";

// A copy whose text is still on its way from the server.
let copying = null;

export async function textOf(parts) {
  await inTurn();
  const at = places();
  const components = Object.fromEntries(draft.state.components.filter(({ id }) => parts.some((part) => part.id === id)).map(({ id }) => [id, at.get(id)]));
  const fields = { components: JSON.stringify(components), notes: JSON.stringify(parts.flatMap(({ note }) => note ?? [])) };
  const { text, refused, conflict } = await inTurn(() => post("copy", { version: draft.state.version, ...fields }));
  if (conflict && (await confirmVersion())) return textOf(parts);
  if (!text) notify("warning", refused ?? conflict);
  return text;
}

// navigator.clipboard is missing where a site is served without HTTPS.
function write(text) {
  let written = false;
  function fill(event) {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    written = true;
  }
  document.addEventListener("copy", fill);
  document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return written;
}

export function showText(text) {
  const box = byId("copy-text");
  box.value = text;
  const closed = ask(byId("copy-dialog"));
  box.select();
  box.scrollTop = 0;
  return closed;
}

// Gives whether the text is on the clipboard. A browser that refuses gets it shown instead.
export async function copy(parts) {
  const text = await (copying = textOf(parts));
  copying = null;
  if (!text) return false;
  if (!write(text)) return showText(text).then(() => false);
  notify("info", `Copied ${wordsFor(parts)} as YAML. Paste into any line, or into a text.`);
  return true;
}

export async function pastedText({ clipboardData }) {
  const text = clipboardData.getData("text/plain");
  // A copy that was asked for a moment ago may still be waiting for its turn.
  await inTurn();
  return copying ?? text;
}
