// The list editor. An item keeps its key for good, and the order of the items in the page is the list's order.
import { announce, focusFirst, roam, updatePaths } from "./forms-tree.js";

const optionOf = new WeakMap();
const itemOf = new WeakMap();
const deleted = new WeakMap();
let added = 0;

// A list's own parts, and not those of the lists inside its items.
const tools = (list) => list.querySelector(":scope > .list-tools, :scope > .list-body > .list-master > .list-tools");
const holder = (list) => list.querySelector(":scope > .list-items, :scope > .list-body > .list-items");
const listbox = (list) => list.querySelector(":scope > .list-body > .list-master > .list-options");
const selected = (list) => holder(list).querySelector(":scope > :not([hidden])");
const listOf = (element) => element.closest("[data-list]");
export const listsIn = (root) => root.querySelectorAll("[data-list]");

function words(control) {
  const { value, dataset } = control;
  if (dataset.kind === "secret" || control.closest("[data-variant][hidden]")) return "";
  const label = () => control.closest(".setting").querySelector("label").textContent.trim();
  if (control.type === "checkbox") {
    return String(control.checked) === dataset.default ? "" : `${label()}${control.checked ? "" : ": no"}`;
  }
  if (value === "" || value === dataset.default) return "";
  if (control.matches("select")) return control.selectedOptions[0].text;
  return control.inputMode ? `${label()} ${value}` : value.slice(0, 120);
}

export function summarize(item) {
  const option = optionOf.get(item);
  if (!option) return;
  const summary = [...item.querySelectorAll("[data-control]")].map(words).filter(Boolean).join(" · ");
  option.querySelector("b").textContent = "varied" in item.dataset || !summary ? item.dataset.title : "";
  option.querySelector("span").textContent = summary;
  const outer = item.parentElement.closest(".list-item");
  if (outer) summarize(outer);
}

function optionFor(list, item) {
  if (!optionOf.has(item)) {
    const option = list.querySelector(":scope > [data-option]").content.firstElementChild.cloneNode(true);
    Object.assign(option, { id: `${item.dataset.node}:handle`, tabIndex: -1, ariaSelected: "false" });
    option.dataset.mark = item.dataset.mark;
    optionOf.set(item, option);
    itemOf.set(option, item);
    summarize(item);
  }
  return optionOf.get(item);
}

// The buttons stay focusable, so that moving an item to the top does not lose the keyboard's place.
function enableTools(toolbar, item) {
  const possible = { edit: item, delete: item, up: item?.previousElementSibling, down: item?.nextElementSibling };
  for (const button of toolbar.querySelectorAll("[data-do]:not([data-do=restore])")) {
    button.ariaDisabled = possible[button.dataset.do] ? null : "true";
  }
}

export function select(item) {
  const list = listOf(item);
  for (const each of [selected(list), item].filter(Boolean)) {
    each.hidden = each !== item;
    Object.assign(optionOf.get(each), { ariaSelected: String(each === item), tabIndex: each === item ? 0 : -1 });
  }
  enableTools(tools(list), item);
  const [box, option] = [listbox(list), optionOf.get(item)];
  box.scrollTop = Math.max(Math.min(box.scrollTop, option.offsetTop), option.offsetTop + option.offsetHeight - box.clientHeight);
}

function numberRow(list, row, index) {
  const name = list.querySelector("legend").textContent;
  const parts = "paired" in list.dataset ? [" name", " value"] : [""];
  row.querySelectorAll(".setting").forEach((cell, at) => {
    cell.dataset.step = index;
    cell.querySelector("label").textContent = `${name}${parts[at]} ${index + 1}`;
  });
  enableTools(row, row);
}

// Brings a list's options, numbers and buttons in line with its items.
export function fill(list) {
  const items = [...holder(list).children];
  const box = listbox(list);
  if (!box) return items.forEach((row, index) => numberRow(list, row, index));
  items.forEach((item, index) => (item.dataset.step = index));
  const { scrollTop } = box;
  box.replaceChildren(...items.map((item) => optionFor(list, item)));
  box.scrollTop = scrollTop;
  if (items.length) select(selected(list) ?? items[0]);
  else enableTools(tools(list), null);
}

function changed(list, current) {
  const hadFocus = document.activeElement;
  fill(list);
  if (current && listbox(list)) select(current);
  if (hadFocus.isConnected) hadFocus.focus();
  updatePaths(list);
  tools(list).querySelector("[data-do=restore]").hidden = !deleted.get(list)?.length;
  list.dispatchEvent(new Event("change", { bubbles: true }));
}

function add(list, variant) {
  const template = list.querySelectorAll(":scope > template[data-key]")[variant];
  const key = `n${Date.now().toString(36)}${(added++ % 1296).toString(36)}`;
  const item = template.content.firstElementChild.cloneNode(true);
  const rename = (root) => {
    for (const element of root.querySelectorAll("*")) {
      for (const attribute of element.attributes) attribute.value = attribute.value.replaceAll(template.dataset.key, key);
      if (element.matches("template")) rename(element.content);
    }
  };
  const fragment = new DocumentFragment();
  fragment.append(item);
  rename(fragment);
  holder(list).append(item);
  listsIn(item).forEach(fill);
  changed(list, item);
  announce(item, "settings:added");
  focusFirst(item) ?? optionOf.get(item).focus();
}

function move(list, item, neighbour, side) {
  if (!neighbour) return;
  // The neighbour moves, because an element that is moved loses the focus.
  item[side](neighbour);
  changed(list, item);
}

const actions = {
  edit: (list, item) => focusFirst(item),
  up: (list, item) => move(list, item, item.previousElementSibling, "after"),
  down: (list, item) => move(list, item, item.nextElementSibling, "before"),
  delete(list, item) {
    const next = item.nextElementSibling ?? item.previousElementSibling;
    deleted.set(list, [...(deleted.get(list) ?? []), { item, before: item.nextElementSibling }]);
    item.remove();
    changed(list, next);
    if (!next) tools(list).querySelector("button").focus();
    else if (listbox(list)) optionOf.get(next).focus();
    else focusFirst(next);
  },
  restore(list) {
    const { item, before } = deleted.get(list).pop();
    item.hidden = Boolean(listbox(list));
    holder(list).insertBefore(item, before?.isConnected ? before : null);
    changed(list, item);
    focusFirst(item);
  },
};

function act(list, name, item) {
  if (item || name === "restore") actions[name](list, item);
}

document.addEventListener("click", ({ target }) => {
  const part = target.closest("[data-list] :is([data-add], [data-do], .list-option)");
  if (!part) return;
  const list = listOf(part);
  if (part.dataset.add) add(list, Number(part.dataset.add));
  else if (part.dataset.do) act(list, part.dataset.do, part.closest(".list-row") ?? selected(list));
  else select(itemOf.get(part));
});

document.addEventListener("keydown", (event) => {
  const item = itemOf.get(event.target);
  if (!item) return;
  const action = (event.altKey ? { ArrowUp: "up", ArrowDown: "down" } : { Enter: "edit", Delete: "delete" })[event.key];
  if (action) {
    event.preventDefault();
    act(listOf(item), action, item);
  } else {
    const next = roam(event, event.target, "ArrowUp", "ArrowDown");
    if (next) select(itemOf.get(next));
  }
});
