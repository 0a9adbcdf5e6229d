// The keyboard's shortcuts.
import { nudge, stretch } from "./canvas.js";
import { pastedText } from "./clipboard.js";
import { focusSelection, paste, run } from "./commands.js";
import { paneIs } from "./dock.js";
import { byId } from "./dom.js";
import { emit, select } from "./draft.js";
import { chosen, gather, group, single } from "./selection.js";

const ANYWHERE = { "Ctrl+Enter": "debug", "Ctrl+Shift+Enter": "run", F8: "goOn", "Shift+F8": "nextRecord", F9: "breakpoint", F10: "stepOn" };
const OUTSIDE_FIELDS = { "Ctrl+z": "undo", "Ctrl+y": "redo", "Ctrl+Shift+z": "redo", "/": "search", "?": "keys" };
const ON_THE_STAGE = {
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  f: "fit",
  l: "arrange",
  c: "connect",
  n: "note",
  "Ctrl+a": "selectAll",
  "Ctrl+f": "find",
};
const ON_THE_SELECTION = {
  Delete: "remove",
  Backspace: "remove",
  "Ctrl+c": "copy",
  "Ctrl+x": "cut",
  "Ctrl+d": "duplicate",
  "Alt+ArrowUp": "earlier",
  "Alt+ArrowDown": "later",
  s: "start",
  e: "end",
  b: "breakpoint",
};
const STEPS = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };
const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const [control, word] = [ctrlKey || metaKey, key === " " ? "Space" : key];
  const shift = shiftKey && (control || word.length > 1);
  return `${control ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${word.length === 1 ? word.toLowerCase() : word}`;
}

// What a key does to the component, transition or note that has the focus.
function actionOnPart(name, subject) {
  if (name === "Shift+Space") return () => gather(subject);
  if (name !== "Enter") return null;
  return () => (paneIs("debug") ? (emit("pick", subject), byId("debug-records").querySelector("tbody button")?.focus()) : emit("open", { subject }));
}

function actionOnStage(name, subject) {
  const onCanvas = !byId("canvas-view").hidden;
  const onSelection = (action) => () => (subject && !group.size && select(subject), action());
  if (name === "Escape") return () => (document.activeElement.blur(), emit("pick", "line"));
  if (name in ON_THE_STAGE) return () => run(ON_THE_STAGE[name]);
  // Text that has been marked is the browser's to copy.
  if (name === "Ctrl+c" && !getSelection().isCollapsed && !subject && !group.size) return null;
  if (name in ON_THE_SELECTION) return onSelection(() => run(ON_THE_SELECTION[name]));
  if (onCanvas && name in STEPS && chosen().length) return () => nudge(...STEPS[name]);
  const stretching = name.startsWith("Shift+") && STEPS[name.slice("Shift+".length)];
  return onCanvas && stretching && single()?.note ? () => stretch(single().subject, ...stretching) : null;
}

function actionFor(name, target) {
  const subject = target.closest("#stage [data-subject]")?.dataset.subject;
  if (name in ANYWHERE) return () => run(ANYWHERE[name]);
  if (name === "Escape" && target.closest("#dock, .editor-palette") && !target.closest(".ace_editor")) return focusSelection;
  if (target.matches(FIELDS)) return null;
  if (name in OUTSIDE_FIELDS) return () => run(OUTSIDE_FIELDS[name]);
  if (target.closest("#stage")) return (subject && actionOnPart(name, subject)) || actionOnStage(name, subject);
  return target === document.body && name in ON_THE_STAGE ? () => run(ON_THE_STAGE[name]) : null;
}

document.addEventListener("keydown", (event) => {
  // Bootstrap claims Escape on a menu's button even while the menu is closed.
  const taken = event.defaultPrevented && !(event.key === "Escape" && event.target.matches(".dropdown-toggle"));
  if (taken || !event.key || event.target.closest("dialog")) return;
  const action = actionFor(nameOf(event), event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("paste", async (event) => {
  if (document.activeElement.closest(`${FIELDS}, dialog`)) return;
  event.preventDefault();
  paste(await pastedText(event));
});
