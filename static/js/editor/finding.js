// Finds the records of a debug run that hold a text, in any attribute and at any point of their way.
import { counted, make } from "./dom.js";
import { emit } from "./draft.js";
import { extent, isSample, record, recording, titleIn } from "./recording.js";
import { timeline } from "./stepper.js";
import { nothing, table, valueOf } from "./tables.js";

// For each record: where it first holds the text, and in which attribute.
export function matches(text) {
  const { run, outline } = recording;
  const holds = (value) => [value].flat().some((item) => item?.toLowerCase().includes(text.toLowerCase()));
  const attributes = run.records.map((each) => Object.entries(each).find(([, value]) => holds(value)));
  const found = new Map();
  for (const { id, entered, left, unmatched } of run.components) {
    const crossed = outline.transitions.filter(({ from }) => from === id).map(({ index }) => run.transitions[index].crossed);
    for (const [position, number] of [entered, left, unmatched, ...crossed].flatMap((place) => place?.passages ?? [])) {
      const [name, value] = attributes[number] ?? (position === text ? ["", position] : []);
      const key = value !== undefined && timeline().recordAt(id, position);
      if (key && !found.has(key)) found.set(key, { id, position, name, value });
    }
  }
  return [...found.values()];
}

export const mayHoldMore = (text) => isSample() && recording.asked.find !== text;

export function foundTable(text) {
  const [found, { run }] = [matches(text), recording];
  const further = mayHoldMore(text) && make("button.btn.btn-sm.btn-link", { type: "button", onclick: () => record({ whole: true, find: text }) }, "Search the whole input");
  const among = run.failed ? "before the run failed" : mayHoldMore(text) ? "among those kept" : `in ${extent(run)}`;
  if (!found.length) return [nothing(`No record holds “${text}”, ${among}. `, further)];
  const caption = [`Found ${counted(found.length, "record")} with “${text}”, ${among}. `, run.foundTooMany && !further && "There are more: type more of the value.", further];
  return table(caption, ["Attribute", "Value", "First at"], found, ({ id, position, name, value }) => ({
    position,
    cells: [name, valueOf(value), titleIn(id)],
    pick: () => emit("follow", { id, position }),
  }));
}
