// Shows a name, a label or a note on the canvas as it is typed, which is before it is saved.
import { draw } from "./canvas.js";
import { byId } from "./dom.js";
import { draft, on, part } from "./draft.js";

const form = byId("properties");

function echo() {
  const found = part(form.dataset.subject);
  const typed = (setting) => form.elements[`settings-${setting}`]?.value;
  if (!found || !draft.typed) return;
  if (found.note) found.text = typed("text") ?? found.text;
  else if (found.from) found.label = typed("label") ?? found.label;
  else found.title = (typed("name") ?? found.title) || found.id;
  draw();
}

form.addEventListener("input", echo);
// The answer to an earlier save lacks what has been typed since.
on("state", echo);
