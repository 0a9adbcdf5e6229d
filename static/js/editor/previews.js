// The result of a macro, condition, function or pattern, beneath its field.
import { byId, latest, pause } from "./dom.js";
import { draft, inTurn } from "./draft.js";
import { attempt } from "./server.js";

let asked = null;

const refresh = latest(async () => {
  await pause(350);
  await inTurn();
  const current = asked;
  const { kind, path, value, test, output } = current;
  if (!output.isConnected) return;
  const fields = { subject: draft.subject, path: JSON.stringify(path), kind, value, test };
  const { text, refused } = value ? await attempt("preview", fields) : { text: "" };
  if (current !== asked && asked.output === output) return;
  output.textContent = text ?? refused;
  output.classList.toggle("editor-failed", Boolean(refused));
});

byId("properties").addEventListener("setting:preview", ({ detail }) => {
  if (detail.kind === "script" || detail.kind === "query") return;
  asked = detail;
  refresh();
});
