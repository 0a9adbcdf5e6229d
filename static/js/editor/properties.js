// The selection's form: loads it, saves it as it is typed in, and shows its problems.
import { caretIn } from "./caret.js";
import { byId, counted, notify } from "./dom.js";
import { showPane } from "./dock.js";
import { confirmVersion, draft, emit, inTurn, on, save, select, selected } from "./draft.js";
import { problemsOf } from "./inspection.js";
import { post } from "./server.js";

const TYPING_PAUSE = 300;
const CATCH_UP_PAUSE = 700;
const ID = "settings-id";
const element = byId("properties");
const tabs = new Map();
let form = { subject: null };
let loads = 0;
let timer;
let catchingUp;

const tell = (type, detail) => element.querySelector(".settings-form")?.dispatchEvent(new CustomEvent(type, { detail }));

function showProblems() {
  const refusal = form.idRefusal ? [{ path: ["id"], message: form.idRefusal }] : [];
  const subject = form.selected ?? form.subject;
  const found = problemsOf(subject).map((problem) => (problem.subject === subject ? problem : { ...problem, path: [] }));
  tell("settings:problems", { problems: [...refusal, ...found] });
}

// A form opens at the tab where it was left, and a component's at first at the one that is its type's own.
function openTab() {
  const handles = [...element.querySelectorAll(".settings-tabs [role=tab]")];
  const own = form.subject.startsWith("component:") ? handles[2] : null;
  (handles.find((handle) => handle.id === tabs.get(form.subject)) ?? own)?.click();
}

const formAddress = () => `form/?subject=${encodeURIComponent(draft.subject)}`;

function empty() {
  tabs.set(form.subject, element.querySelector(".settings-tabs [aria-selected=true]")?.id);
  element.querySelectorAll(".ace_editor").forEach((code) => ace.edit(code).destroy());
  element.replaceChildren();
  form = { subject: draft.subject };
  draft.refused = false;
  draft.behindForm = null;
}

function filled() {
  showProblems();
  openTab();
  element.dataset.subject = form.subject;
}

function load() {
  const turn = ++loads;
  element.inert = true;
  inTurn(async () => {
    if (turn !== loads) return;
    empty();
    await htmx.ajax("GET", formAddress(), { source: element, target: element });
    filled();
    element.inert = turn !== loads;
    noteOthersChanges();
  });
}

// Someone may have changed the draft between the page's version and the form's, whose settings would then seem typed here.
function noteOthersChanges() {
  if (Number(element.querySelector("[data-version]")?.dataset.version) > draft.state.version) confirmVersion().then((done) => done && load());
}

// Shows what someone else changed, at a moment when that disturbs no typing.
function catchUp() {
  clearTimeout(catchingUp);
  catchingUp = setTimeout(async () => {
    const turn = loads;
    if (!draft.behindForm || draft.refused) return;
    const { version } = draft.state;
    const response = await fetch(formAddress()).catch(() => null);
    const html = response?.ok && !response.redirected && (await response.text());
    if (turn !== loads) return;
    const busy = draft.typed || draft.waiting || version !== draft.state.version || document.activeElement.name === ID;
    if (busy || !html) return catchUp();
    const putBack = caretIn(element);
    empty();
    htmx.swap(element, html, { swapStyle: "innerHTML", settleDelay: 0 });
    filled();
    putBack();
    noteOthersChanges();
  }, CATCH_UP_PAUSE);
}

async function saveNow(control, committed) {
  clearTimeout(timer);
  draft.typed = null;
  const [saved, fields] = [form, new FormData(element)];
  // Other components follow a new id, so it is saved when it is finished, and not at each letter.
  if (!committed && document.activeElement.name === ID) fields.delete(ID);
  saved.idRefusal = (await save(saved, fields, control)).idRefusal;
  if (saved !== form) return;
  element.dataset.subject = form.subject;
  showProblems();
}

element.addEventListener("input", ({ target }) => {
  if (!target.name || target.name === ID) return;
  clearTimeout(timer);
  draft.typed = () => saveNow(target.name, false);
  timer = setTimeout(draft.typed, TYPING_PAUSE);
  emit("saving");
});
element.addEventListener("change", ({ target }) => {
  if (target.name === ID || !target.name || draft.typed) saveNow(target.name, true);
});
element.addEventListener("submit", (event) => event.preventDefault());

element.addEventListener("click", async ({ target }) => {
  const scope = target.closest("[data-clear-base]")?.dataset.clearBase;
  if (scope === undefined || !confirm("Clear this base? The next run will have nothing to compare with.")) return;
  const { cleared, refused } = await inTurn(() => post("clear-base", { id: selected().id, scope }));
  notify(refused ? "warning" : "success", refused ?? `Cleared ${counted(cleared, "base")}.`);
  load();
});

// Goes to a setting, or with no path to the first field that is shown.
export async function open({ subject, path }) {
  select(subject);
  showPane("properties");
  await inTurn();
  if (path?.length) tell("settings:open", { path });
  else [...element.querySelectorAll(".settings-fields :is([data-control]:enabled, button)")].find((each) => each.checkVisibility())?.focus();
}

on("uploaded", ({ subject, name }) => {
  const path = byId("settings-path");
  if (form.subject !== subject || !path || path.value) return;
  path.value = name.replaceAll("{", "{'{'}");
  saveNow(path.name, true);
});
on("select", load);
on("merged", catchUp);
on("problems", showProblems);
on("open", open);
