// The draft's sample files: uploading one for the selected source, and the dialog that lists them.
import { byId, make, notify } from "./dom.js";
import { draft, emit, inTurn, selected } from "./draft.js";
import { post } from "./server.js";

function show({ html, samples }) {
  if (samples === undefined) return;
  if (html !== undefined) byId("samples").innerHTML = html;
  byId("sample-count").textContent = samples;
  byId("samples-button").hidden = !samples;
}

export const countSamples = async () => show(await post("samples"));

export async function showSamples() {
  const answer = await post("samples");
  if (answer.refused) return void notify("warning", answer.refused);
  show(answer);
  byId("samples-said").textContent = "";
  byId("samples-dialog").showModal();
}

byId("samples").addEventListener("click", async ({ target }) => {
  const { action, name, stamp = "", question } = target.closest("[data-action]")?.dataset ?? {};
  if (!action || (question && !confirm(question))) return;
  const answer = await post(action, { name, stamp });
  if (answer.refused) await countSamples();
  show(answer);
  byId("samples-said").textContent = answer.refused ?? (question ? `${name} is now the live file.` : `The sample ${name} is discarded.`);
  byId("samples-title").focus();
  emit("edited");
});

byId("upload").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const [subject, id] = await inTurn(() => [draft.subject, selected()?.id ?? ""]);
  const refusal = file.size > target.dataset.maxBytes && "This file is over the limit for an upload. Read it through a Folder connection.";
  notify("info", `Uploading ${file.name}…`);
  const answer = refusal ? { refused: refusal } : await post("upload", { file, id });
  target.value = "";
  if (answer.refused) return void notify("warning", answer.refused);
  const stored = `${file.name} is the draft's sample${answer.name === file.name ? "" : ` for ${answer.name}`}. `;
  const effect = answer.unread ? "This source reads another name: choose the sample in its Path. " : "Runs do not read it. ";
  const link = make("button.btn.btn-link.alert-link.p-0.align-baseline", { type: "button", onclick: showSamples }, "Sample files");
  notify(answer.unread ? "warning" : "success", stored, effect, link);
  show(answer);
  emit("uploaded", { subject, name: answer.name });
  emit("edited");
});
