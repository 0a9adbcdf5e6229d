// Generated forms: tabs, sub-items, secrets, problems, and the hooks for previews.
import { fill, listsIn, select, summarize } from "./forms-lists.js";
import { announce, focusFirst, pathOf, roam, updatePaths } from "./forms-tree.js";

const started = new WeakSet();

function showTab(tab) {
  for (const other of tab.parentElement.children) {
    other.ariaSelected = other === tab;
    other.tabIndex = other === tab ? 0 : -1;
    document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
  }
  tab.closest(".settings-form").querySelector("[data-open-tab]").value = tab.getAttribute("aria-controls");
}

function reveal(node) {
  for (let part = node; !part.matches(".settings-form"); part = part.parentElement) {
    if (part.matches(".list-item")) select(part);
    if (part.matches("[role=tabpanel]")) showTab(document.getElementById(`${part.id}:handle`));
  }
  focusFirst(node);
}

function applyMarks(carrier) {
  const form = document.querySelector(`.settings-form[data-node="${CSS.escape(carrier.dataset.marksFor)}"]`);
  if (form) showMarks(form, JSON.parse(carrier.dataset.marks));
}

function showMarks(form, marks) {
  for (const node of [form, ...form.querySelectorAll("[data-node]")]) {
    const { mark = "", problems = [] } = marks[node.dataset.node] ?? {};
    const handle = document.getElementById(`${node.dataset.node}:handle`);
    for (const marked of handle ? [node, handle] : [node]) marked.dataset.mark = mark;
    const control = document.getElementById(node.dataset.node);
    if (control?.matches("[data-control]")) control.ariaInvalid = mark === "error" ? "true" : null;
    const box = document.getElementById(`${node.dataset.node}:problems`);
    const lines = problems.map(([textContent, warning]) =>
      Object.assign(document.createElement("div"), { textContent, className: warning ? "setting-warning" : "setting-error" }),
    );
    // A screen reader repeats a live region whenever it is rewritten.
    const unchanged = box?.children.length === lines.length && lines.every((line, at) => line.isEqualNode(box.children[at]));
    if (!unchanged) box?.replaceChildren(...lines);
  }
}

// Spaces at the ends of a value count, and a tab looks like nothing at all.
function noteSpaces(control) {
  if (!control.matches("input[type=text][data-kind]")) return;
  const { value } = control;
  const spaced = /^\s|\s$/.test(value) ? "Starts or ends with a space." : "";
  const note = { "\t": "One tab character.", " ": "One space." }[value] ?? (value.includes("\t") ? "Holds a tab character." : spaced);
  control.parentElement.dataset.note = note;
}

function start(root) {
  const within = (selector) => [...(root.matches(selector) ? [root] : []), ...root.querySelectorAll(selector)];
  for (const form of within(".settings-form")) {
    if (started.has(form)) continue;
    started.add(form);
    listsIn(form).forEach(fill);
    announce(form, "settings:added");
    const target = form.querySelector("[data-focus]");
    if (target) reveal(target);
  }
  within("[data-marks-for]").forEach(applyMarks);
}

function preview(target) {
  const setting = target.closest(".setting");
  const slot = setting?.querySelector(":scope > .setting-slot");
  if (!slot) return;
  const control = setting.querySelector("[data-control]");
  announce(control, "setting:preview", {
    kind: control.dataset.kind,
    path: JSON.parse(control.dataset.path),
    value: control.value,
    test: slot.querySelector("[data-test]")?.value ?? "",
    output: slot.querySelector("output"),
  });
}

function listen(type, selector, handle, capture = false) {
  const listener = (event) => {
    const target = event.target.closest?.(selector);
    if (target?.closest(".settings-form")) handle(target, event);
  };
  document.addEventListener(type, listener, capture);
}

listen("click", ".settings-tabs [role=tab]", showTab);
listen("keydown", ".settings-tabs [role=tab]", (tab, event) => {
  const next = roam(event, tab, "ArrowLeft", "ArrowRight");
  if (next) showTab(next);
});

listen("change", "[data-switch]", (control) => {
  const chosen = control.type !== "checkbox" || control.checked ? control.value : "";
  for (const body of control.closest("fieldset").querySelectorAll(":scope > [data-variant]")) {
    body.hidden = body.dataset.variant !== chosen;
  }
});

listen("input", "input[data-kind=secret]", (control) => {
  control.type = control.value.startsWith("env:") ? "text" : "password";
});
// What is in the box wins over clearing, so the box is emptied before the page's own listeners post it.
const emptySecret = (box) => {
  if (box.checked) box.closest(".setting").querySelector("[data-control]").value = "";
};
listen("input", "[data-clear-secret]", emptySecret, true);

// A test value is no setting, so the page must not save for it.
for (const type of ["input", "change"]) listen(type, "[data-test]", (_, event) => event.stopPropagation(), true);
listen("input", "[data-test]", preview, true);
listen("focusin", "[data-control], [data-test]", preview);
listen("input", "[data-control]", (control) => {
  if (control.closest("[data-paired]")) updatePaths(control.closest(".list-row"));
  noteSpaces(control);
  preview(control);
});
for (const type of ["input", "change"]) listen(type, ".list-item", summarize);

listen("settings:added", "*", (root) => root.querySelectorAll("[data-control]").forEach(noteSpaces));

// Gives a function that finds a path's setting, or the nearest one that holds it.
function finder(form) {
  start(form); // htmx tells of new content a moment after it is in the page.
  const shown = [...form.querySelectorAll("[data-step]")].filter((node) => !node.closest("[data-variant][hidden]"));
  const nodes = new Map(shown.map((node) => [JSON.stringify(pathOf(node)), node]));
  const nearest = (path) => (path.length ? (nodes.get(JSON.stringify(path)) ?? nearest(path.slice(0, -1))) : form);
  return nearest;
}

function markProblems(form, { detail }) {
  const nearest = finder(form);
  const marks = {};
  for (const { path, message, warning } of detail.problems) {
    const node = nearest(path);
    for (let part = node; part; part = part.parentElement.closest("[data-node]")) {
      const found = (marks[part.dataset.node] ??= { problems: [] });
      found.mark = found.mark === "error" || !warning ? "error" : "warning";
    }
    marks[node.dataset.node].problems.push([message, warning]);
  }
  showMarks(form, marks);
}

listen("settings:open", ".settings-form", (form, { detail }) => reveal(finder(form)(detail.path)), true);
listen("settings:problems", ".settings-form", markProblems, true);

document.addEventListener("htmx:load", (event) => start(event.target));
start(document.body);
