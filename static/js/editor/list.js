// The list view: tables of the components, transitions and notes, which the server draws.
import { conditionAt } from "./breakpoints.js";
import { counts } from "./counts.js";
import { byId, make } from "./dom.js";
import { draft, emit, on, part } from "./draft.js";
import { markOf, problemsOf } from "./inspection.js";
import { isSelected, toggle } from "./selection.js";

const view = byId("list-view");
let drawn = "";

export function focus(subject) {
  view.querySelector(`[data-subject="${CSS.escape(subject)}"] button`)?.focus();
}

function mark() {
  if (view.hidden) return;
  const crossed = counts();
  for (const row of view.querySelectorAll("[data-subject]")) {
    const { subject } = row.dataset;
    const problems = problemsOf(subject);
    const badge = make("span.badge", {}, problems.length || "");
    badge.dataset.mark = markOf(problems);
    row.classList.toggle("table-active", isSelected(subject));
    row.querySelector("button").ariaPressed = isSelected(subject);
    row.querySelector("[data-stops]")?.toggleAttribute("hidden", conditionAt(part(subject)) === undefined);
    row.querySelector("[data-problems]")?.replaceChildren(badge);
    row.querySelector("[data-count]")?.replaceChildren(crossed[subject.split(":")[1]]?.toLocaleString("en") ?? "");
  }
}

export function draw() {
  if (view.hidden) return;
  if (drawn !== draft.state.list) {
    const hadFocus = view.contains(document.activeElement);
    view.innerHTML = drawn = draft.state.list;
    if (hadFocus) focus(draft.subject);
  }
  mark();
}

on("state", draw);
for (const type of ["select", "group", "problems", "counts", "breakpoints"]) on(type, mark);

view.addEventListener("click", ({ target, shiftKey, ctrlKey, metaKey }) => {
  const subject = target.closest("[data-subject]")?.dataset.subject;
  if (subject && target.closest(".badge[data-mark]")) emit("open", problemsOf(subject)[0]);
  else if (subject && !part(subject).from && (shiftKey || ctrlKey || metaKey)) toggle(subject);
  else if (subject) emit("pick", subject);
});
