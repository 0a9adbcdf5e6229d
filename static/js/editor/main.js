// The line editor's page: its toolbar, and the start of its parts.
import { draw, viewport } from "./canvas.js";
import "./code.js";
import { applies, run } from "./commands.js";
import "./completion.js";
import { paneIs, showPane } from "./dock.js";
import { byId, icon, make } from "./dom.js";
import { draft, emit, on, select, selected, titleOf } from "./draft.js";
import { inspect } from "./inspection.js";
import "./keys.js";
import "./palette.js";
import "./previews.js";

const button = (command) => document.querySelector(`#main [data-command=${command}]:not(#list-view *)`);

function showStatus() {
  const { name, published, unpublished } = draft.state;
  const saving = draft.waiting || draft.typed;
  byId("line-name").textContent = name;
  byId("saved").textContent = saving ? "Saving…" : draft.refused ? "Not saved" : "Saved";
  byId("published").textContent = !published ? "Not published" : unpublished ? `Changed since revision ${published}` : `Revision ${published}`;
  byId("published").dataset.current = !unpublished;
  button("undo").ariaDisabled = !draft.past.length;
  button("redo").ariaDisabled = !draft.future.length;
}

function showSelection() {
  const part = selected();
  const note = part?.kind ?? (part ? `Transition ${part.number}` : "");
  const sign = icon(part ? (part.icon ?? "arrow-right") : "sliders", `family-${part?.family}`);
  byId("subject-title").replaceChildren(sign, make("span", {}, titleOf(draft.subject)), make("small", {}, note));
  for (const tool of byId("subject-tools").querySelectorAll("[data-command]")) tool.hidden = !part || !applies(tool.dataset.command);
  button("connect").hidden ||= !part?.id;
  button("end").ariaPressed = Boolean(part?.end);
}

function showView(name) {
  for (const choice of document.querySelectorAll("[data-view]")) {
    choice.ariaPressed = choice.dataset.view === name;
    byId(`${choice.dataset.view}-view`).hidden = choice.dataset.view !== name;
  }
  localStorage.setItem("editor-view", name);
  draw();
  viewport.fit();
}

byId("main").addEventListener("click", ({ target }) => {
  const { command, view } = target.closest("[data-command], [data-view]")?.dataset ?? {};
  if (command) run(command);
  if (view) showView(view);
});

on("saving", showStatus);
on("state", showSelection);
on("select", showSelection);
on("pick", (subject) => {
  select(subject);
  if (paneIs("problems")) showPane("properties");
});

// Labels are measured when they are drawn.
await document.fonts.load("1em bootstrap-icons");
showView(localStorage.getItem("editor-view") === "list" ? "list" : "canvas");
for (const type of ["state", "saving", "select"]) emit(type);
inspect();
document.addEventListener("visibilitychange", () => document.hidden || inspect());
