// The list view: tables of the components and transitions, which the server draws.
import { byId, make } from "./dom.js";
import { draft, emit, on } from "./draft.js";
import { markOf, problemsOf } from "./inspection.js";

const view = byId("list-view");
let drawn = "";
let counts = null;

export function focus(subject) {
  view.querySelector(`[data-subject="${CSS.escape(subject)}"] button`)?.focus();
}

function mark() {
  for (const row of view.querySelectorAll("[data-subject]")) {
    const { subject } = row.dataset;
    const problems = problemsOf(subject);
    const badge = make("span.badge", {}, problems.length || "");
    badge.dataset.mark = markOf(problems);
    row.classList.toggle("table-active", subject === draft.subject);
    row.querySelector("button").ariaPressed = subject === draft.subject;
    row.querySelector("[data-problems]").replaceChildren(badge);
    row.querySelector("[data-count]")?.replaceChildren(counts?.[subject.split(":")[1]]?.toLocaleString("en") ?? "");
  }
}

on("state", () => {
  if (drawn !== draft.state.list) {
    const hadFocus = view.contains(document.activeElement);
    view.innerHTML = drawn = draft.state.list;
    if (hadFocus) focus(draft.subject);
  }
  mark();
});
on("select", mark);
on("problems", mark);
on("overlay", (overlay) => {
  ({ counts } = overlay);
  mark();
});

view.addEventListener("click", ({ target }) => {
  const subject = target.closest("[data-subject]")?.dataset.subject;
  if (subject && target.closest(".badge[data-mark]")) emit("open", problemsOf(subject)[0]);
  else if (subject) emit("pick", subject);
});
