// The editor's tab Replay, and its part of the dialog for publishing. Both follow the line's latest replay.
import { paneIs, showPane } from "../editor/dock.js";
import { byId, counted, latest, make, pause } from "../editor/dom.js";
import { confirmVersion, draft, inTurn, on } from "../editor/draft.js";
import { showProblems } from "../editor/inspection.js";
import { attempt, post } from "../editor/server.js";

const [form, which, result] = [byId("replay-form"), byId("replay-which"), byId("replay-result")];
const verdict = () => (byId("publish-dialog").open ? byId("replay-verdict") : null);
// What each place shows, so that an answer that says the same leaves the focus where it is.
const shown = new WeakMap();
let starting = false;

function fill(place, html) {
  if (!place || shown.get(place) === html) return;
  const hadFocus = place !== which && place.contains(document.activeElement);
  shown.set(place, (place.innerHTML = html));
  if (hadFocus) place.focus();
}

function say(place, text) {
  shown.delete(place);
  place?.replaceChildren(make("p.alert.alert-warning.keep-lines.m-0", { role: "alert" }, text));
}

function show(answer) {
  const chosen = which.value;
  fill(which, answer.choices);
  which.value = chosen;
  which.value ||= "last:1";
  byId("replay-defaults").hidden = !answer.newDefaults.length;
  byId("replay-variables").textContent = answer.newDefaults.join(", ");
  fill(result, answer.result);
  fill(verdict(), answer.verdict);
}

const follow = latest(async () => {
  for (;;) {
    await inTurn();
    const answer = await post("follow-replay");
    if (answer.refused) for (const place of [result, verdict()]) say(place, answer.refused);
    else show(answer);
    if (!(answer.active || answer.again) || !(paneIs("replay") || verdict())) return;
    await pause(700);
  }
});

async function start(fields, place) {
  if (starting) return;
  byId("replay-start").ariaDisabled = starting = true;
  await inTurn();
  const { replay, problems, refused, conflict } = await attempt("start-replay", { version: draft.state.version, ...fields });
  byId("replay-start").ariaDisabled = starting = false;
  if (replay) return follow();
  if (conflict) confirmVersion();
  if (problems) showProblems(problems);
  if (problems && place === result) showPane("problems");
  say(place, problems ? `The draft cannot run: it has ${counted(problems.length, "error")}.` : (refused ?? `${conflict} Look at it, and replay again.`));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  start({ which: which.value, new_defaults: !byId("replay-defaults").hidden && byId("replay-new-defaults").checked }, result);
});
result.addEventListener("click", ({ target }) => target.dataset.cancelReplay && post("cancel-replay", { replay: target.dataset.cancelReplay }).then(follow));
byId("publish-review").addEventListener("click", ({ target }) => target.closest("[data-replay-last]") && start({}, verdict()));
new MutationObserver(() => verdict() && follow()).observe(byId("publish-dialog"), { attributeFilter: ["open"] });
for (const type of ["pane", "edited"]) on(type, () => paneIs("replay") && follow());
