// The keyboard's shortcuts.
import { nudge } from "./canvas.js";
import { focusSelection, run } from "./commands.js";
import { paneIs } from "./dock.js";
import { byId } from "./dom.js";
import { emit, select, selected } from "./draft.js";

const OUTSIDE_FIELDS = { "Ctrl+z": "undo", "Ctrl+y": "redo", "Ctrl+Shift+z": "redo", "/": "search", "?": "keys" };
const ON_THE_STAGE = { "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", f: "fit", l: "arrange", c: "connect" };
const ON_A_PART = {
  Delete: "remove",
  Backspace: "remove",
  "Ctrl+d": "duplicate",
  "Alt+ArrowUp": "earlier",
  "Alt+ArrowDown": "later",
  s: "start",
  e: "end",
};
const STEPS = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };

function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const control = ctrlKey || metaKey;
  return `${control ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${control && shiftKey ? "Shift+" : ""}${key.length === 1 ? key.toLowerCase() : key}`;
}

function actionFor(name, target) {
  const subject = target.closest("#stage [data-subject]")?.dataset.subject;
  if (name === "Ctrl+Enter") return () => run("debug");
  if (name === "Escape" && target.closest("#dock, .editor-palette") && !target.closest(".ace_editor")) return focusSelection;
  if (target.matches("textarea, select, input:not([type=checkbox])")) return null;
  if (subject && name === "Escape") return () => (document.activeElement.blur(), select("line"));
  if (subject && name === "Enter") {
    return () => (paneIs("debug") ? (select(subject), byId("debug-records").querySelector("button")?.focus()) : emit("open", { subject }));
  }
  if (subject && name in STEPS && target.closest("#canvas") && selected()?.id) return () => nudge(subject, ...STEPS[name]);
  const command = OUTSIDE_FIELDS[name] ?? (target.closest("#stage, body:not(:has(:focus))") && ON_THE_STAGE[name]);
  if (command) return () => run(command);
  return subject && name in ON_A_PART ? () => (select(subject), run(ON_A_PART[name])) : null;
}

document.addEventListener("keydown", (event) => {
  // Bootstrap claims Escape on a menu's button even while the menu is closed.
  const taken = event.defaultPrevented && !(event.key === "Escape" && event.target.matches(".dropdown-toggle"));
  if (taken || !event.key || event.target.closest("dialog")) return;
  const action = actionFor(nameOf(event), event.target);
  if (action) event.preventDefault();
  action?.();
});
