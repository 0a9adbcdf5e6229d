// Asks which value holds where two people changed the same setting.
import { ask, byId, make } from "./dom.js";

const CONTEXT_LINES = 2;

// A text with the lines that the other lacks marked, and long stretches that both have left out.
function compared(text, other) {
  if (!text) return [make("i", {}, "Nothing")];
  const [lines, shared] = [text.split("\n"), new Set(other.split("\n"))];
  if (lines.length === 1 || lines.every((line) => shared.has(line))) return [text];
  const near = (at) => lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some((line) => !shared.has(line));
  return lines.flatMap((line, at) => {
    if (near(at)) return [shared.has(line) ? line : make("mark", {}, line), "\n"];
    return at === 0 || near(at - 1) ? ["⋯\n"] : [];
  });
}

// My text, then the lines that only theirs has: a start for combining the two.
function bothOf(mine, theirs) {
  const [my, their] = [mine.split("\n"), theirs.split("\n")];
  let [start, end] = [0, 0];
  const most = Math.min(my.length, their.length);
  while (start < most && my[start] === their[start]) start++;
  while (end < most - start && my.at(-1 - end) === their.at(-1 - end)) end++;
  return [...my.slice(0, my.length - end), ...their.slice(start)].join("\n");
}

function question({ key, place, mine, theirs, combinable }, editor) {
  const choice = (value, title, content) =>
    make("label", {}, make("input.form-check-input", { type: "radio", name: key, value, required: true }), make("b", {}, title), content);
  return make(
    "fieldset.editor-clash",
    {},
    make("legend", {}, place),
    choice("mine", "Yours", make("pre", {}, compared(mine, theirs))),
    choice("theirs", `Theirs (${editor})`, make("pre", {}, compared(theirs, mine))),
    combinable && choice("combined", "Combine the two"),
    combinable && make("textarea.form-control.font-monospace", { name: `${key}-text`, rows: 10, value: bothOf(mine, theirs), ariaLabel: `${place}, combined` }),
  );
}

// Gives the answers by the key of each clash.
export async function askAbout({ clashes, editor }) {
  const dialog = byId("clash-dialog");
  byId("clash-reason").textContent = `${editor} changed this line while you had it open. All other changes, theirs and yours, are kept.`;
  byId("clashes").replaceChildren(...clashes.map((clash) => question(clash, editor)));
  while (!(await ask(dialog)));
  const { elements } = dialog.querySelector("form");
  const answerTo = (key) => (elements[key].value === "combined" ? { text: elements[`${key}-text`].value } : elements[key].value);
  return Object.fromEntries(clashes.map(({ key }) => [key, answerTo(key)]));
}
