// Puts Ace in the place of the line's script and of a source's query.
import { byId, make } from "./dom.js";
import { codeWords, columnNames } from "./suggestions.js";

ace.config.set("useStrictCSP", true);
ace.config.set("basePath", byId("main").dataset.ace);
const completionLoaded = new Promise((resolve) => ace.config.loadModule("ace/ext/language_tools", resolve));

const completer = (kind) => ({
  triggerCharacters: ["."],
  getCompletions(editor, session, { row, column }, word, give) {
    const found = kind === "query" ? columnNames() : codeWords(session.getLine(row).slice(0, column - word.length), []);
    give(null, found.map(({ name, note, text }, at) => ({ caption: name, value: text ?? name, meta: note, score: -at })));
  },
});

function replace(control) {
  const { kind } = control.dataset;
  const holder = make(`div.editor-code.editor-${kind}`);
  control.after(holder);
  control.hidden = true;
  const editor = ace.edit(holder, {
    value: control.value,
    mode: kind === "query" ? "ace/mode/sql" : "ace/mode/javascript",
    useWorker: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: control.labels[0].textContent.trim(),
    showPrintMargin: false,
    newLineMode: "unix",
    tabSize: 2,
    fontSize: 13,
    minLines: kind === "query" ? 5 : 11,
    maxLines: 200,
  });
  editor.on("change", () => {
    control.value = editor.getValue();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });
  // Ace's own hidden field is no setting.
  for (const type of ["input", "change"]) holder.addEventListener(type, (event) => event.stopPropagation());
  new ResizeObserver(() => editor.resize()).observe(holder);
  completionLoaded.then(() => editor.setOptions({ enableBasicAutocompletion: [completer(kind)], enableLiveAutocompletion: true }));
}

byId("properties").addEventListener("settings:added", ({ target }) => {
  target.querySelectorAll("textarea:is([data-kind=script], [data-kind=query])").forEach(replace);
});
