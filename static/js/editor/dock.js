// The panel beneath the canvas: its tabs, its height and its list of problems. The event "pane" follows a change of tab.
import { byId, icon, make } from "./dom.js";
import { emit, on, part, titleOf } from "./draft.js";
import { inspection, markOf } from "./inspection.js";

export const showPane = (name) => bootstrap.Tab.getOrCreateInstance(byId(`${name}-tab`)).show();
export const paneIs = (name) => byId(`${name}-pane`).classList.contains("active");

export function problemButton(problem) {
  const place = [titleOf(problem.subject), problem.setting].filter(Boolean).join(", ");
  const mark = problem.warning ? icon("exclamation-triangle-fill", "text-warning") : icon("exclamation-circle-fill", "text-danger");
  const level = make("span.visually-hidden", {}, problem.warning ? "Warning: " : "Error: ");
  const onclick = () => emit("open", problem);
  return make("button.editor-problem", { type: "button", onclick }, mark, level, make("b", {}, place), make("span", {}, problem.message));
}

on("problems", () => {
  const problems = inspection.problems.filter(({ subject }) => subject === "line" || part(subject));
  byId("problems-pane").replaceChildren(...(problems.length ? problems.map(problemButton) : [make("p.empty-state", {}, "No problems.")]));
  byId("problem-count").textContent = problems.length || "";
  byId("problem-count").dataset.mark = markOf(problems);
});

byId("dock").querySelector(".nav").addEventListener("shown.bs.tab", () => emit("pane"));

const splitter = byId("splitter");

function resize(percent) {
  splitter.ariaValueNow = Math.round(Math.min(85, Math.max(15, percent)));
  byId("main").style.setProperty("--dock-height", `${splitter.ariaValueNow}%`);
  localStorage.setItem("editor-dock", splitter.ariaValueNow);
}

splitter.addEventListener("pointerdown", ({ pointerId }) => splitter.setPointerCapture(pointerId));
splitter.addEventListener("pointermove", ({ pointerId, clientY }) => {
  const { bottom, height } = byId("main").getBoundingClientRect();
  if (splitter.hasPointerCapture(pointerId)) resize(((bottom - clientY) / height) * 100);
});
splitter.addEventListener("keydown", ({ key }) => {
  resize(Number(splitter.ariaValueNow) + ({ ArrowUp: 5, ArrowDown: -5 }[key] ?? 0));
});
resize(Number(localStorage.getItem("editor-dock")) || 52);
