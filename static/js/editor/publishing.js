// Publishing: shows the warnings and what has changed, and then publishes exactly the draft that was shown.
import { problemButton, showPane } from "./dock.js";
import { ask, byId, counted, make, notify } from "./dom.js";
import { confirmVersion, draft, inTurn, publish, send } from "./draft.js";
import { showProblems } from "./inspection.js";
import { countSamples } from "./samples.js";

const dialog = byId("publish-dialog");
let underWay = false;

// Gives the samples to make live, or nothing if the dialog is cancelled.
async function agreed({ warnings, html }, conflict) {
  byId("publish-changed").hidden = !conflict;
  byId("publish-changed").textContent = `${conflict} This is the draft as it is now.`;
  const heading = make("h3", {}, warnings.length ? counted(warnings.length, "warning") : "No warnings");
  byId("publish-warnings").replaceChildren(heading, ...warnings.map(problemButton));
  byId("publish-now").textContent = warnings.length ? `Publish with ${counted(warnings.length, "warning")}` : "Publish now";
  byId("publish-review").innerHTML = html;
  return (await ask(dialog)) ? Object.fromEntries(new FormData(dialog.querySelector("form"))) : null;
}

async function reviewAndPublish(conflict) {
  const checking = notify("info", "Checking the draft…");
  const [version, review] = await inTurn(async () => [draft.state.version, await send("review", [])]);
  checking.remove();
  const live = review.html !== undefined && (await agreed(review, conflict));
  const answer = live ? await publish([["version", version], ["live", JSON.stringify(live)]]) : review;
  if (answer.conflict) {
    if (await confirmVersion()) await reviewAndPublish(answer.conflict);
  } else if (answer.state) {
    const link = make("a.alert-link", { href: "../" }, "Go to the line to run it");
    notify(answer.notLive.length ? "warning" : "success", `Published as revision ${answer.state.published}. `, answer.notLive.map((why) => `${why} `), link);
    countSamples();
  } else if (answer.problems) {
    notify("warning", `The line is not published: it has ${counted(answer.problems.length, "error")}.`);
    showProblems(answer.problems);
    showPane("problems");
  }
}

export async function publishDraft() {
  if (underWay) return;
  underWay = true;
  await reviewAndPublish().finally(() => (underWay = false));
}

// A warning leads to its field, which the open dialog would keep from taking the focus.
byId("publish-warnings").addEventListener("click", ({ target }) => target.closest("button") && dialog.close(), true);
