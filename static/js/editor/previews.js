// The result of a macro, condition, function or pattern, beneath its field. None outlasts what it was worked out from.
import { byId, latest, pause } from "./dom.js";
import { draft, inTurn, on } from "./draft.js";
import { attempt } from "./server.js";

// The outputs that have been asked for, with their controls, and those of them that are to be worked out again.
const controls = new Map();
const outdated = new Set();

const refresh = latest(async () => {
  await pause(350);
  await inTurn();
  for (const output of [...outdated].reverse()) {
    outdated.delete(output);
    if (!output.checkVisibility()) {
      // It is asked for again when its field gets the focus.
      controls.delete(output);
      show(output, "");
      continue;
    }
    const { value, dataset } = controls.get(output);
    const test = output.closest(".setting-slot").querySelector("[data-test]")?.value ?? "";
    const fields = { subject: draft.subject, path: dataset.path, kind: dataset.kind, value, test };
    const { text, refused } = value ? await attempt("preview", fields) : { text: "" };
    if (!outdated.has(output)) show(output, text ?? refused, Boolean(refused));
  }
});

function show(output, text, failed = false) {
  output.textContent = text;
  output.ariaBusy = null;
  output.classList.toggle("editor-failed", failed);
}

function outdate(output) {
  output.ariaBusy = "true";
  outdated.add(output);
  refresh();
}

byId("properties").addEventListener("setting:preview", ({ target, detail }) => {
  if (detail.kind === "script" || detail.kind.endsWith("query")) return;
  controls.set(detail.output, target);
  outdate(detail.output);
});

const outdateAll = () => [...controls.keys()].forEach(outdate);
on("edited", outdateAll);
// An input or a base may have changed while the page was not looked at.
addEventListener("focus", outdateAll);
