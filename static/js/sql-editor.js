// Ace for a query on the ledger, with the views and columns of the page's `ledger-views` to complete from.
const views = JSON.parse(document.getElementById("ledger-views").textContent);
const RESERVED = ["end", "group", "order", "table", "to", "from", "default", "check", "desc", "primary"];
const NAME = /[\p{L}\p{N}_]+/gu;

const spelt = (name) => (/^[a-z_]\w*$/i.test(name) && !RESERVED.includes(name.toLowerCase()) ? name : `"${name.replaceAll('"', '""')}"`);
const columnsOf = (view) => view.columns.map(({ name }) => ({ caption: name, value: spelt(name), meta: view.name }));

// `before` is the text up to the word that is being typed.
function suggestions(text, before) {
  // The score keeps the views in their order, in which `accounts` comes before `account_owners`.
  const viewNames = views.map(({ name }, at) => ({ caption: name, value: name, meta: "view", score: -at }));
  if (/\b(from|join)\s+$/i.test(before)) return viewNames;
  const words = text.toLowerCase().match(NAME) ?? [];
  const owner = before.match(/(\w+)\.$/)?.[1].toLowerCase();
  if (owner) {
    const goesBy = ({ name }) => name === owner || new RegExp(`\\b${name}\\s+(as\\s+)?${owner}\\b`, "i").test(text);
    return views.filter(goesBy).flatMap(columnsOf);
  }
  const named = views.filter(({ name }) => words.includes(name));
  const columns = (named.length ? named : views).flatMap(columnsOf);
  return [...new Map([...viewNames, ...columns].map((item) => [item.caption, item])).values()];
}

const completer = {
  getCompletions(editor, session, position, word, give) {
    const text = editor.getValue();
    const found = suggestions(text, text.slice(0, session.doc.positionToIndex(position) - word.length));
    // Ace's own match is so loose that Enter at the end of a line would often take a suggestion.
    const fitting = found.filter(({ caption }) => caption.toLowerCase().startsWith(word.toLowerCase()));
    give(null, fitting.some(({ caption }) => caption === word) ? [] : fitting);
  },
};

// Takes the place of a text box, which goes on holding the text. Ctrl+Enter calls `run`.
export function editSql(box, run) {
  ace.config.set("useStrictCSP", true);
  ace.config.set("basePath", box.form.dataset.ace);
  const holder = Object.assign(document.createElement("div"), { className: "ledger-sql" });
  box.after(holder);
  box.hidden = true;
  const editor = ace.edit(holder, { useWorker: false, value: box.value, mode: "ace/mode/sql", newLineMode: "unix" });
  editor.setOptions({
    enableBasicAutocompletion: [completer],
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "SQL",
    showPrintMargin: false,
    wrap: true,
    fontSize: 13,
    tabSize: 2,
    minLines: 8,
    maxLines: 40,
  });
  editor.commands.addCommand({ name: "run", bindKey: { win: "Ctrl-Enter", mac: "Cmd-Enter|Ctrl-Enter" }, exec: run });
  editor.commands.on("afterExec", ({ command, args }) => {
    if (command.name !== "insertstring") return;
    editor.completer?.detach();
    const { row, column } = editor.getCursorPosition();
    const inText = /string|comment/.test(editor.session.getTokenAt(row, column)?.type ?? "");
    if (!inText && /^[\p{L}_.]$/u.test(args)) editor.execCommand("startAutocomplete");
  });
  editor.on("change", () => {
    box.value = editor.getValue();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  });

  document.querySelector(".ledger-views").addEventListener("click", ({ target }) => {
    const button = target.closest("[data-column]");
    if (!button) return;
    editor.insert(spelt(button.dataset.column));
    editor.focus();
  });
}
