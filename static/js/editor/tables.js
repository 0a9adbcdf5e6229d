// Records as tables.
import { make } from "./dom.js";

const ROWS_AT_ONCE = 50;

export const nothing = (...content) => make("p.empty-state", {}, ...content);

export function valueOf(value) {
  if (value === undefined) return "";
  if (Array.isArray(value)) return make("span", {}, value.length ? value.flatMap((item) => [make("span.debug-item", {}, item || "“”"), " "]) : "[]");
  return make("span", {}, value || "“”");
}

// "added", "removed", "changed" or nothing.
export function changeOf(before, after) {
  if (JSON.stringify(before) === JSON.stringify(after)) return "";
  return before === undefined ? "added" : after === undefined ? "removed" : "changed";
}

// A value that a component has left as it was, or has changed.
export function cellOf(before, after) {
  const change = changeOf(before, after);
  if (!change) return make("td", {}, valueOf(after));
  const old = change !== "added" && make("del", {}, valueOf(before));
  return make(`td.debug-${change}`, {}, make("span.visually-hidden", {}, `${change}: `), old, change === "changed" && " → ", valueOf(after));
}

// `rowOf` gives an item's position, its other cells, and what picking it does.
export function table(caption, headings, items, rowOf) {
  const rows = make("tbody");
  const more = make("button.btn.btn-sm.btn-link", { type: "button", onclick: () => extend()?.querySelector("button")?.focus() }, "Show more");
  function extend() {
    const shown = rows.children.length;
    for (const item of items.slice(shown, shown + ROWS_AT_ONCE)) {
      const { position, cells, pick } = rowOf(item);
      const button = position && make("button.editor-row-button", { type: "button" }, position);
      const row = make("tr", { onclick: () => position && pick() }, [button, ...cells].map((cell) => (cell?.tagName === "TD" ? cell : make("td", {}, cell))));
      row.dataset.position = position;
      rows.append(row);
    }
    more.hidden = rows.children.length === items.length;
    return rows.children[shown];
  }
  extend();
  const head = make("thead", {}, make("tr", {}, ["Position", ...headings].map((heading) => make("th", {}, heading))));
  return [make("table.table.table-sm.table-hover.caption-top", {}, make("caption", {}, caption), head, rows), more];
}
