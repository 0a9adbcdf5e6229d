// The tab Run: tries the draft or runs the published revision, and follows the run to its result.
import { showCountsOfRun } from "./counts.js";
import { paneIs, showPane } from "./dock.js";
import { byId, counted, latest, make, notify, pause } from "./dom.js";
import { confirmVersion, draft, inTurn, on } from "./draft.js";
import { showProblems } from "./inspection.js";
import { attempt, post } from "./server.js";

const [form, result] = [byId("run-form"), byId("run-result")];
// The variables of the draft and of the published revision, and the values that were typed for them.
let offered = { draftVariables: [], variables: [] };
const typed = new Map();
let shown = {};
let starting = false;

const isReal = () => form.elements.what.value === "published";
const variables = () => (isReal() ? offered.variables : offered.draftVariables);

function variableField([name, value]) {
  const control = make("textarea.form-control.form-control-sm", { rows: 1, value: typed.get(name) ?? value, oninput: () => typed.set(name, control.value) });
  return make("label.run-variable", {}, make("span", {}, name), control);
}

function showForm() {
  const { published, unpublished } = draft.state;
  byId("run-published").disabled = !published;
  byId("run-revision").textContent = published ? `Revision ${published}, for real` : "The published line, for real";
  byId("run-caution").textContent = !published ? "Publish the line first." : unpublished ? "It lacks the changes in this draft." : "";
  byId("run-start").textContent = isReal() ? `Run revision ${published}` : "Start the dry run";
  byId("run-start").ariaDisabled = starting || Boolean(shown.active && shown.own);
  const fields = byId("run-variables");
  if (fields.dataset.shown !== JSON.stringify(variables())) fields.replaceChildren(...variables().map(variableField));
  fields.dataset.shown = JSON.stringify(variables());
}

// Shows the run that was started here, or else the line's last one.
const follow = latest(async () => {
  for (;;) {
    const [outline, own] = [await inTurn(() => draft.state), shown.own];
    const answer = await post("follow-run", own ? { run: own } : {});
    if (own !== shown.own) continue;
    if (answer.refused) result.replaceChildren(make("p.empty-state", {}, answer.refused));
    else offered = answer;
    if (answer.html && answer.html !== shown.html) result.innerHTML = answer.html;
    if (answer.run && outline === draft.state) showCountsOfRun(answer.run, answer.counts, outline);
    shown = { own, html: answer.html, active: answer.active };
    showForm();
    if (!(answer.active || answer.delivering || answer.again) || !paneIs("run")) return;
    await pause(1000);
  }
});

async function start() {
  await inTurn();
  const given = Object.fromEntries(variables().filter(([name]) => typed.has(name)).map(([name]) => [name, typed.get(name)]));
  const fields = { version: draft.state.version, variables: JSON.stringify(given), ...(isReal() && { revision: draft.state.published }) };
  const { run, problems, refused, conflict } = await attempt("start-run", fields);
  if (run) shown = { own: run, active: true };
  if (conflict) confirmVersion();
  if (refused || conflict) notify("warning", refused ?? `${conflict} Look at it, and start the run again.`);
  if (problems) {
    notify("warning", `The draft cannot run: it has ${counted(problems.length, "error")}.`);
    showProblems(problems);
    showPane("problems");
  }
}

export function offerRun() {
  showPane("run");
  showForm();
  byId("run-start").focus();
}

form.addEventListener("change", showForm);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (byId("run-start").ariaDisabled === "true") return;
  starting = true;
  showForm();
  await start().finally(() => (starting = false));
  showForm();
  follow();
});
result.addEventListener("click", ({ target }) => target.dataset.cancel && post(target.dataset.cancel.replace(/\/$/, "")).then(follow));
on("state", showForm);
for (const type of ["pane", "edited"]) on(type, () => paneIs("run") && follow());
