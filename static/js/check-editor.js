// Tries a check as it is typed. One trial runs at a time, and the last one is of the form as it stands.
import { editSql } from "./sql-editor.js";

const PAUSE_MS = 700;
const form = document.getElementById("check");
const result = document.getElementById("trial");
let timer;
let running = false;
let wanted = false;
let unsaved = "unsaved" in form.dataset;

async function tryNow() {
  clearTimeout(timer);
  wanted = running;
  if (running) return;
  running = true;
  result.ariaBusy = "true";
  try {
    const values = new FormData(form);
    values.delete("form_id"); // A trial changes nothing, so it may be sent twice.
    await htmx.ajax("POST", result.dataset.address, { source: result, target: result, values });
  } catch {
    result.replaceChildren(); // The page's own banner says that the server does not answer.
  } finally {
    running = false;
    result.ariaBusy = wanted ? "true" : null;
    if (wanted || result.querySelector("[data-busy]")) trySoon();
  }
}

function trySoon() {
  clearTimeout(timer);
  result.ariaBusy = "true";
  timer = setTimeout(tryNow, PAUSE_MS);
}

for (const type of ["input", "change"]) {
  form.addEventListener(type, ({ target }) => {
    if (target.closest(".ace_editor")) return;
    unsaved ||= target.name !== "day";
    trySoon();
  });
}
document.getElementById("try").addEventListener("click", tryNow);
document.getElementById("day").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  tryNow();
});

form.addEventListener("submit", () => (unsaved = false));
window.addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

const box = form.querySelector("[data-kind=view_query]");
if (box) editSql(box, tryNow);
tryNow();
