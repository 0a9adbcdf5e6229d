// The File menu: importing a line file into the draft, and exporting the draft or the published revision.
import { ask, byId, make, notify } from "./dom.js";
import { change, confirmVersion, draft, inTurn, on, send } from "./draft.js";
import { showSamples } from "./samples.js";

async function importFile(file) {
  const answer = await inTurn(() => send("import", [["file", file]]));
  if (answer.conflict && (await confirmVersion())) return importFile(file);
  if (!answer.document) return;
  byId("import-review").innerHTML = answer.html;
  if ((await ask(byId("import-dialog"))) && (await change({ do: "restore", document: answer.document }))) {
    notify("success", `${file.name} is now the draft.`);
  }
}

const actions = {
  samples: showSamples,
  import: () => byId("import-file").click(),
  export: ({ address }) => inTurn(() => make("a", { href: address, download: "" }).click()),
};

byId("main").addEventListener("click", ({ target }) => {
  const { dataset } = target.closest("[data-file-action]") ?? {};
  if (!dataset) return;
  // The menu closes, and a dialog gives the focus back to where it was.
  target.closest("#file-menu")?.querySelector(".dropdown-toggle").focus();
  actions[dataset.fileAction](dataset);
});

byId("import-file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await importFile(target.files[0]);
  target.value = "";
});

on("state", () => {
  byId("export-published").hidden = !draft.state.published;
  byId("export-published").textContent = `Export the published revision ${draft.state.published}`;
});
