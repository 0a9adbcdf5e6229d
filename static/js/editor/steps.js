// Draws a record's steps, and the record before and after the current one.
import { byId, counted, icon, make } from "./dom.js";
import { titleIn } from "./recording.js";
import { changeOf, valueOf } from "./tables.js";

const MOST_RECORDS = 20;

// [name, before, after, change] for each attribute.
function attributes({ before, after }) {
  const [old, now] = [before, after].map((record) => new Map(Object.entries(record ?? {})));
  const names = [...new Set([...old.keys(), ...now.keys()])];
  return names.map((name) => [name, old.get(name), now.get(name), before && after ? changeOf(old.get(name), now.get(name)) : ""]);
}

function changeLine([name, before, after, change]) {
  const values = [change !== "added" && make("del", {}, valueOf(before)), change === "changed" && " → ", valueOf(after)];
  return make(`li.debug-${change}`, {}, make("b", {}, name), ` ${change}: `, values);
}

function wayLine({ transition, crossed, results }) {
  const trues = results.filter(Boolean).length;
  const result = results.length > 1 ? `true for ${trues} of ${results.length}` : String(trues > 0);
  const condition = results.length ? [": ", make("code", {}, transition.condition), ` is ${result}`] : [];
  const words = `${crossed.length ? "Goes" : "Does not go"} to ${titleIn(transition.to)}`;
  const carries = !crossed.length && !results.length && transition.carries ? ` (${transition.carriesWords.toLowerCase()})` : "";
  return make(crossed.length ? "li.debug-taken" : "li.debug-untaken", {}, words, carries, condition);
}

function facts({ transition, entered, left, pairs, verdict, events, ways, incomplete, faulty, stops, condition }) {
  const point = condition ? ["The breakpoint's ", make("code", {}, condition), ` is ${stops}.`] : stops && ["It meets a breakpoint."];
  const met = point && make(stops ? "li.debug-stop" : "li.debug-untaken", {}, point);
  if (transition) return make("ul", {}, met);
  if (faulty) return make("ul", {}, met, make("li", {}, "This component has an error, so the record goes no further."));
  const lines = [
    met,
    verdict && make("li", {}, "The record is ", make("b", {}, verdict), "."),
    !left.length && make("li", {}, incomplete ? "What became of it was not kept." : "It did not leave: it was dropped, or gathered into another."),
    left.length > 1 && make("li", {}, `${entered.length > 1 ? `${entered.length} records enter, and ` : ""}${counted(left.length, "record")} leave.`),
    ...pairs.slice(0, MOST_RECORDS).flatMap((pair) => attributes(pair).filter(([, , , change]) => change).map(changeLine)),
    ...events.map(({ name, message }) => make("li.debug-event", {}, icon("lightning-charge-fill"), " ", make("b", {}, name), message && `: ${message}`)),
    ...(left.length ? ways.map(wayLine) : []),
  ];
  return make("ul", {}, lines);
}

function beforeAndAfter(step, pair, number) {
  const title = titleIn(step.transition?.to ?? step.id);
  const sides = [pair.before && `Before ${title}`, pair.after && !step.faulty && `After ${title}`];
  const row = ([name, before, after, change]) => {
    const cells = [before, after].map((value, at) => sides[at] && make(change && at ? `td.debug-${change}` : "td", {}, valueOf(value), at > 0 && change === "removed" && "removed"));
    return make("tr", {}, make("th", { scope: "row" }, name), cells);
  };
  const caption = step.pairs.length > 1 && make("caption", {}, `Record ${number} of ${step.pairs.length}${pair.meets ? ", for which the condition is true" : ""}`);
  const head = make("tr", {}, ["Attribute", ...sides].map((heading) => heading && make("th", { scope: "col" }, heading)));
  return make("table.table.table-sm.caption-top", {}, caption, make("thead", {}, head), make("tbody", {}, attributes(pair).map(row)));
}

const titleOf = ({ id, transition }) => (transition ? `${titleIn(id)} → ${titleIn(transition.to)}` : titleIn(id));

export function showSteps(steps, current, go) {
  const item = (step, at) => make("li", { ariaCurrent: at === current ? "step" : null }, make("button", { type: "button", onclick: () => go(at) }, titleOf(step)), facts(step));
  byId("debug-steps").replaceChildren(...steps.map(item));
  byId("debug-steps").children[current].scrollIntoView({ block: "nearest" });
  const step = steps[current];
  const numbered = step.pairs.map((pair, at) => [pair, at + 1]).sort(([one], [other]) => other.meets - one.meets);
  byId("debug-record").replaceChildren(...numbered.slice(0, MOST_RECORDS).map(([pair, number]) => beforeAndAfter(step, pair, number)));
}
