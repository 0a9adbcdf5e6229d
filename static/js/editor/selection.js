// Several components and notes, selected together. The event "group" follows each change.
import { counted } from "./dom.js";
import { draft, emit, on, part, select, selected } from "./draft.js";

export const group = new Set();

const hasPlace = (subject) => Boolean(part(subject)) && !part(subject).from;

// The one thing that is selected, if there is no group.
export const single = () => (group.size ? undefined : selected());
export const isSelected = (subject) => (group.size ? group.has(subject) : subject === draft.subject);
// The components and notes that a command works on.
export const chosen = () => (group.size ? [...group] : [draft.subject]).filter(hasPlace).map(part);

export function wordsFor(parts) {
  const notes = parts.filter(({ note }) => note).length;
  return [parts.length > notes && counted(parts.length - notes, "component"), notes && counted(notes, "note")].filter(Boolean).join(" and ");
}

function regroup(subjects) {
  if (!group.size && !subjects.length) return;
  group.clear();
  for (const subject of subjects) group.add(subject);
  emit("group");
}

export function choose(subjects) {
  regroup(subjects.length > 1 ? subjects : []);
  if (!group.has(draft.subject)) select(subjects[0] ?? "line");
}

// Gives the subject that the change is to select.
export function selectAfterChange(subjects) {
  regroup(subjects.length > 1 ? subjects : []);
  return subjects[0];
}

export const chooseAll = () => choose([...draft.state.components, ...draft.state.notes].map(({ subject }) => subject));

const toggled = (subjects, subject) => (subjects.includes(subject) ? subjects.filter((each) => each !== subject) : [...subjects, subject]);

export const toggle = (subject) => choose(toggled(chosen().map((each) => each.subject), subject));

// The focus selects what it comes to, so the keyboard starts with a group of one, which lasts while the focus moves on.
export function gather(subject) {
  if (hasPlace(subject)) regroup(toggled([...group], subject));
}

on("pick", () => regroup([]));
on("open", () => regroup([]));
on("state", () => [...group].every(hasPlace) || regroup([...group].filter(hasPlace)));
