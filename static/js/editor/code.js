// Puts Ace in the place of the line's script and of a source's query.
import { byId, make } from "./dom.js";
import { on } from "./draft.js";
import { codeWords, columnNames } from "./suggestions.js";

ace.config.set("useStrictCSP", true);
ace.config.set("basePath", byId("main").dataset.ace);
const SUGGESTING = ["insertstring", "Return", "Tab"];
// Opens the suggestions again, while the caret is where typing left it.
let suggestAgain = null;

const completer = (kind) => ({
  getCompletions(editor, session, { row, column }, word, give) {
    const found = kind === "query" ? columnNames() : codeWords(session.getLine(row).slice(0, column - word.length), []);
    // Ace's own match is so loose that Enter at the end of a line would often take a suggestion.
    const fitting = found.filter(({ name }) => name.toLowerCase().startsWith(word.toLowerCase()));
    give(null, fitting.map(({ name, note, text }, at) => ({ caption: name, value: text ?? name, meta: note, score: -at })));
  },
});

// Ace's live completion misses a dot that is typed while its list is open.
function suggestWhileTyping(editor) {
  const suggest = () => {
    editor.completer?.detach();
    if (editor.isFocused()) editor.execCommand("startAutocomplete");
  };
  editor.commands.on("afterExec", ({ command }) => {
    if (command.name === "startAutocomplete") return;
    const { row, column } = editor.getCursorPosition();
    const goesOn = command.name === "insertstring" ? /[\p{L}\p{N}_$.]$/u : /\.$/;
    const wanted = SUGGESTING.includes(command.name) && goesOn.test(editor.session.getLine(row).slice(0, column));
    suggestAgain = wanted ? suggest : null;
    suggestAgain?.();
  });
  for (const type of ["mousedown", "blur"]) editor.on(type, () => (suggestAgain = null));
}

function replace(control) {
  const { kind } = control.dataset;
  const holder = make(`div.editor-code.editor-${kind}`);
  control.after(holder);
  control.hidden = true;
  const editor = ace.edit(holder, {
    // Before the mode, which would start a worker that the page's policy forbids.
    useWorker: false,
    value: control.value,
    mode: kind.endsWith("query") ? "ace/mode/sql" : "ace/mode/javascript",
    enableKeyboardAccessibility: true,
    textInputAriaLabel: control.labels[0].textContent.trim(),
    showPrintMargin: false,
    newLineMode: "unix",
    tabSize: 2,
    fontSize: 13,
    minLines: kind.endsWith("query") ? 5 : 11,
    maxLines: 200,
  });
  editor.on("change", () => {
    control.value = editor.getValue();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });
  // Ace's own hidden field is no setting.
  for (const type of ["input", "change"]) holder.addEventListener(type, (event) => event.stopPropagation());
  new ResizeObserver(() => editor.resize()).observe(holder);
  if (kind === "view_query") return; // The draft knows nothing of its tables.
  editor.setOptions({ enableBasicAutocompletion: [completer(kind)] });
  suggestWhileTyping(editor);
}

byId("properties").addEventListener("settings:added", ({ target }) => {
  target.querySelectorAll("textarea:is([data-kind=script], [data-kind$=query])").forEach(replace);
});
// The names may come after the typing.
on("problems", () => suggestAgain?.());
