// The list of suggestions beneath a field.
import { byId, make } from "./dom.js";
import { on } from "./draft.js";
import { codeWords, wholeValues } from "./suggestions.js";

const MOST_SHOWN = 200;
const CODE = ["macro", "line_macro", "expression"];
const [form, box] = [byId("properties"), byId("completions")];
let shown = null;
let wanted = null;

const presets = (id) => [...byId(id).options].map(({ value, text }) => ({ name: value, note: text }));

// Gives the suggestions at the caret, and the part of the text that one of them replaces.
function suggest(control, typing) {
  const { kind } = control.dataset;
  const path = JSON.parse(control.dataset.path);
  const before = control.value.slice(0, control.selectionStart);
  const inCode = kind === "expression" || (CODE.includes(kind) && before.lastIndexOf("{") > before.lastIndexOf("}"));
  if (!inCode) {
    const found = control.dataset.presets ? presets(control.dataset.presets) : wholeValues(kind, path);
    return { found, word: typing ? control.value : "", start: 0, end: control.value.length };
  }
  const [word] = before.match(/[\p{L}\p{N}_$]*$/u);
  const start = before.length - word.length;
  const invited = wanted.asked || (typing && (word || /[.{"']$/.test(before)));
  const found = invited ? codeWords(before.slice(0, start), path, { withDataset: kind !== "line_macro" }) : [];
  return { found, word, start, end: before.length, inCode };
}

function hide() {
  shown?.control.removeAttribute("aria-activedescendant");
  shown = null;
  box.hidden = true;
}

function close() {
  wanted = null;
  hide();
}

function highlight(index) {
  shown.index = index;
  [...box.children].forEach((option, at) => (option.ariaSelected = at === index));
  box.children[index].scrollIntoView({ block: "nearest" });
  shown.control.setAttribute("aria-activedescendant", box.children[index].id);
}

function place(control) {
  const { left, top, bottom, width } = control.getBoundingClientRect();
  const below = innerHeight - bottom > Math.min(box.offsetHeight, 130);
  const room = `${Math.min(240, (below ? innerHeight - bottom : top) - 8)}px`;
  Object.assign(box.style, { left: `${left}px`, width: `${Math.min(width, 380)}px`, maxHeight: room });
  Object.assign(box.style, below ? { top: `${bottom + 2}px`, bottom: "" } : { top: "", bottom: `${innerHeight - top + 2}px` });
}

function show() {
  const { control, typing } = wanted;
  const { found, word, ...span } = suggest(control, typing);
  const rank = ({ name }) => name.toLowerCase().indexOf(word.toLowerCase());
  const matches = found.filter((each) => rank(each) >= 0).sort((one, other) => Math.sign(rank(one)) - Math.sign(rank(other)));
  const options = matches.slice(0, MOST_SHOWN);
  hide();
  if (!options.length || (options.length === 1 && (options[0].text ?? options[0].name) === word)) return;
  shown = { control, options, index: -1, ...span };
  const option = ({ name, note }, at) => make("div", { role: "option", id: `completion-${at}` }, make("span", {}, name), make("small", {}, note));
  box.replaceChildren(...options.map(option));
  box.hidden = false;
  place(control);
  control.setAttribute("aria-controls", box.id);
  control.ariaAutoComplete = "list";
  if (word) highlight(Math.max(0, options.findIndex(({ name }) => name === word)));
}

function accept(index) {
  const { control, options, start, end, inCode } = shown;
  const text = options[index].text ?? options[index].name;
  control.setRangeText(text, start, end, "end");
  control.dispatchEvent(new Event("input", { bubbles: true }));
  if (!(inCode && text.endsWith("."))) close();
}

function invite(control, how = {}) {
  if (!control.matches("input[data-kind], textarea[data-kind]") || control.hidden) return;
  wanted = { control, ...how };
  show();
}

// The browser's own list would hide every preset that differs from what the field holds.
form.addEventListener("settings:added", ({ target }) => {
  for (const control of target.querySelectorAll("input[list]")) {
    control.dataset.presets = control.getAttribute("list");
    control.removeAttribute("list");
  }
});
form.addEventListener("input", ({ target }) => invite(target, { typing: true }));
form.addEventListener("focusin", ({ target }) => target.value || invite(target));
form.addEventListener("click", ({ target }) => invite(target));
form.addEventListener("focusout", close);
byId("properties-pane").addEventListener("scroll", () => shown && place(shown.control), true);
on("problems", () => wanted && !(shown?.index >= 0) && show());

form.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if ((event.ctrlKey && event.key === " ") || (!shown && step === 1 && event.target.matches("input[data-kind]"))) {
    invite(event.target, { asked: true });
  } else if (shown && step) {
    highlight((Math.max(shown.index, step < 0 ? 0 : -1) + step + shown.options.length) % shown.options.length);
  } else if (shown?.index >= 0 && event.key === "Enter" && !event.ctrlKey) {
    accept(shown.index);
  } else if (shown && event.key === "Escape") {
    close();
  } else return;
  event.preventDefault();
});

// The field keeps the focus.
box.addEventListener("mousedown", (event) => event.preventDefault());
box.addEventListener("click", ({ target }) => {
  const option = target.closest("[role=option]");
  if (option) accept([...box.children].indexOf(option));
});
