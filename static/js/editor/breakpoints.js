// Breakpoints. They are this browser's, and no part of the line. The event "breakpoints" follows each change.
import { byId, storageKey } from "./dom.js";
import { draft, emit, on, part } from "./draft.js";
import { single } from "./selection.js";

const KEY = storageKey("breakpoints");
// Conditions, by place. That of a removed component stays, since an undo may bring it back.
let conditions = new Map(JSON.parse(localStorage.getItem(KEY)));
let ids = draft.state.components.map(({ id }) => id);

// A transition's subject is its number in the line, which edits change.
const placeOf = ({ id, from, to, carries }) => id ?? `${from} ${to} ${carries}`;

export const canBreakAt = (found) => Boolean(found && !found.note);
// Undefined where there is no breakpoint, and empty where it has no condition.
export const conditionAt = (found) => (canBreakAt(found) ? conditions.get(placeOf(found)) : undefined);

export function breakpoints() {
  const every = [...draft.state.components, ...draft.state.transitions].map((each) => ({ subject: each.subject, condition: conditionAt(each) }));
  return every.filter(({ condition }) => condition !== undefined);
}

function changed() {
  localStorage.setItem(KEY, JSON.stringify([...conditions]));
  emit("breakpoints");
}

export function toggleBreakpoint(subject) {
  const place = placeOf(part(subject));
  if (!conditions.delete(place)) conditions.set(place, "");
  changed();
}

function followRenaming() {
  const [before, now] = [ids, draft.state.components.map(({ id }) => id)];
  const renamed = before.length === now.length ? before.filter((id) => !now.includes(id)) : [];
  ids = now;
  if (renamed.length !== 1 || !conditions.size) return;
  const rename = (word, at) => (at < 2 && word === renamed[0] ? now[before.indexOf(word)] : word);
  conditions = new Map([...conditions].map(([place, condition]) => [place.split(" ").map(rename).join(" "), condition]));
  changed();
}

const field = byId("breakpoint-condition");
let shown = null;

function takeCondition() {
  if (!conditions.has(shown) || conditions.get(shown) === field.value.trim()) return;
  conditions.set(shown, field.value.trim());
  changed();
}

function show() {
  const condition = conditionAt(single());
  const place = condition === undefined ? null : placeOf(single());
  if (place === shown) return;
  shown = place;
  field.value = condition ?? "";
  byId("breakpoint-form").hidden = !place;
}

field.addEventListener("input", takeCondition);
byId("breakpoint-form").addEventListener("submit", (event) => {
  event.preventDefault();
  emit("debug");
});
on("state", followRenaming);
for (const type of ["state", "select", "group", "breakpoints"]) on(type, show);
