// The line editor's page: its toolbar, and the start of its parts.
import { conditionAt } from "./breakpoints.js";
import { draw, viewport } from "./canvas.js";
import "./code.js";
import { applies, run } from "./commands.js";
import "./completion.js";
import { paneIs, showPane } from "./dock.js";
import { byId, icon, make } from "./dom.js";
import { draft, emit, on, select, titleOf } from "./draft.js";
import "./echo.js";
import "./exchange.js";
import "./history.js";
import { inspect } from "./inspection.js";
import "./keys.js";
import * as list from "./list.js";
import "./palette.js";
import "./previews.js";
import { chosen, group, single, wordsFor } from "./selection.js";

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
  const part = single();
  const note = part?.kind ?? (part ? `Transition ${part.number}` : "");
  const sign = icon(group.size ? "bounding-box" : part ? (part.icon ?? "arrow-right") : "sliders", `family-${part?.family}`);
  byId("subject-title").replaceChildren(sign, make("span", {}, group.size ? `${wordsFor(chosen())} selected` : titleOf(draft.subject)), make("small", {}, note));
  for (const tool of byId("subject-tools").querySelectorAll("[data-command]")) tool.hidden = !(part || group.size) || !applies(tool.dataset.command);
  button("connect").hidden ||= !part?.id;
  byId("group-hint").hidden = !group.size;
  button("breakpoint").ariaPressed = conditionAt(part) !== undefined;
  button("end").ariaPressed = Boolean(part?.end);
}

function showView(name) {
  for (const choice of document.querySelectorAll("[data-view]")) {
    choice.ariaPressed = choice.dataset.view === name;
    byId(`${choice.dataset.view}-view`).hidden = choice.dataset.view !== name;
  }
  localStorage.setItem("editor-view", name);
  draw();
  list.draw();
  viewport.fit();
}

byId("main").addEventListener("click", ({ target }) => {
  const { command, view, pane } = target.closest("[data-command], [data-view], [data-pane]")?.dataset ?? {};
  if (command) run(command);
  if (view) showView(view);
  if (pane) {
    showPane(pane);
    byId(`${pane}-pane`).querySelector("[type=submit]")?.focus();
  }
});

on("saving", showStatus);
for (const type of ["state", "select", "group", "breakpoints"]) on(type, showSelection);
on("pick", (subject) => {
  select(subject);
  const showsTheWholeLine = paneIs("run") || byId("dock").querySelector("[data-added].active");
  if (paneIs("problems") || (showsTheWholeLine && subject !== "line")) showPane("properties");
});

showView(localStorage.getItem("editor-view") === "list" ? "list" : "canvas");
for (const type of ["state", "saving", "select"]) emit(type);
inspect();
document.addEventListener("visibilitychange", () => document.hidden || inspect());
