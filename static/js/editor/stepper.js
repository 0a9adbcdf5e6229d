// Shows one record's journey, a step at a time.
import { byId, counted, icon, make } from "./dom.js";

const panel = byId("debug-path");
const MOST_RECORDS = 20;

export function valueOf(value) {
  if (Array.isArray(value)) return make("span", {}, value.length ? value.flatMap((item) => [make("span.debug-item", {}, item || "“”"), " "]) : "[]");
  return make("span", {}, value || "“”");
}

function changeLine([name, before, after]) {
  const [sign, values] =
    before === undefined ? ["added", [valueOf(after)]]
    : after === undefined ? ["removed", [make("del", {}, valueOf(before))]]
    : ["changed", [make("del", {}, valueOf(before)), " → ", valueOf(after)]];
  return make(`li.debug-${sign}`, {}, make("b", {}, name), ` ${sign}: `, values);
}

function wayLine({ transition, crossed, results }, titleOf) {
  const trues = results.filter(Boolean).length;
  const result = results.length > 1 ? `true for ${trues} of ${results.length}` : String(trues > 0);
  const condition = results.length ? [": ", make("code", {}, transition.condition), ` is ${result}`] : [];
  const words = `${crossed.length ? "Goes" : "Does not go"} to ${titleOf(transition.to)}`;
  const carries = !crossed.length && !results.length && transition.carries ? ` (${transition.carriesWords.toLowerCase()})` : "";
  return make(crossed.length ? "li.debug-taken" : "li.debug-untaken", {}, words, carries, condition);
}

function facts(step, titleOf) {
  const { records, entered, verdict, events, ways, incomplete } = step;
  const lines = [
    verdict && make("li", {}, "The record is ", make("b", {}, verdict), "."),
    !records.length && make("li", {}, incomplete ? "What became of it was not kept." : "It did not leave: it was dropped, or gathered into another."),
    records.length > 1 && make("li", {}, `${entered > 1 ? `${entered} records enter, and ` : ""}${counted(records.length, "record")} leave.`),
    ...records.slice(0, MOST_RECORDS).flatMap(({ changes }) => changes.map(changeLine)),
    ...events.map(({ name, message }) => make("li.debug-event", {}, icon("lightning-charge-fill"), " ", make("b", {}, name), message && `: ${message}`)),
    ...(records.length ? ways.map((way) => wayLine(way, titleOf)) : []),
  ];
  return make("ul", {}, lines);
}

function whole({ record, changes }) {
  const changed = new Set(changes.map(([name]) => name));
  const pair = ([name, value]) => [make("dt", {}, name), make(changed.has(name) ? "dd.debug-touched" : "dd", {}, valueOf(value))];
  return make("dl.facts", {}, Object.entries(record).flatMap(pair));
}

// `stepped` is called with each step that becomes the current one, and with nothing when the panel is closed.
export function showJourney(position, steps, first, titleOf, stepped) {
  let current = first;
  const tool = (label, sign, onclick) => make("button.btn.btn-sm", { type: "button", ariaLabel: label, title: label, onclick }, icon(sign));
  const [back, forward] = [tool("Previous step", "chevron-left", () => go(current - 1)), tool("Next step", "chevron-right", () => go(current + 1))];
  const progress = make("span.text-body-secondary", { role: "status" });
  const record = make("div.debug-record");
  const items = steps.map((step, at) =>
    make("li", {}, make("button", { type: "button", onclick: () => go(at) }, titleOf(step.id)), facts(step, titleOf)),
  );

  function go(index) {
    current = Math.max(0, Math.min(steps.length - 1, index));
    items.forEach((item, at) => (item.ariaCurrent = at === current ? "step" : null));
    back.ariaDisabled = current === 0;
    forward.ariaDisabled = current === steps.length - 1;
    progress.textContent = `Step ${current + 1} of ${steps.length}`;
    const { id, records } = steps[current];
    record.replaceChildren(make("h4", {}, `After ${titleOf(id)}`), ...records.slice(0, MOST_RECORDS).map(whole));
    items[current].scrollIntoView({ block: "nearest" });
    stepped(steps[current]);
  }

  const close = tool("Close the path", "x-lg", () => {
    panel.hidden = true;
    stepped();
  });
  const header = make("header", {}, make("h3", {}, position), progress, make("span.editor-tools", {}, back, forward, close));
  panel.replaceChildren(header, make("ol", {}, items), record);
  panel.hidden = false;
  go(first);
  forward.focus();
}
