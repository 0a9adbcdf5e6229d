// A debug run as if it took one record at a time to the end of the line: the order of the records, their steps, and
// where they meet breakpoints.
import { breakpoints } from "./breakpoints.js";
import { journey, originAmong, sourceFinder } from "./journey.js";

export class Timeline {
  #run;
  #outline;
  #sourceOf;
  // Each record, by its key: its rank, its position, and the id of a component where it was seen.
  #records = new Map();

  constructor({ run, outline }) {
    [this.#run, this.#outline, this.#sourceOf] = [run, outline, sourceFinder(run, outline)];
    for (const { id } of run.components) {
      for (const [position] of this.#passagesAt(`component:${id}`)) {
        const key = this.#keyOf(id, position);
        if (!this.#records.has(key)) this.#records.set(key, { rank: this.#records.size, position, id });
      }
    }
  }

  get records() {
    return [...this.#records.values()];
  }

  recordAt(id, position) {
    return this.#records.get(this.#keyOf(id, position));
  }

  // Those that come to a component or transition, in the order in which they do.
  recordsAt(subject, passages = this.#passagesAt(subject)) {
    const id = this.#transition(subject)?.from ?? subject.slice("component:".length);
    return [...new Set(passages.map(([position]) => this.recordAt(id, position)))].filter(Boolean);
  }

  // Those that a breakpoint stops.
  stoppedBy({ subject, condition }) {
    return this.recordsAt(subject, condition ? (this.#run.breakpoints[subject]?.hits ?? []) : undefined);
  }

  // Its components, and the transitions on its way that have a breakpoint. Each step says whether it `stops`.
  stepsOf(record) {
    const [points, steps] = [breakpoints(), journey(this.#run, this.#outline, record.id, record.position)];
    for (const { transition, crossed } of steps.flatMap(({ ways }) => ways)) {
      if (!crossed.length || !points.some(({ subject }) => subject === transition.subject)) continue;
      const [origin, target] = [transition.from, transition.to].map((id) => steps.findLastIndex((step) => !step.transition && step.id === id));
      const { subject, from: id } = transition;
      // What the next component makes of it is known only if nothing else of this record enters there.
      const left = steps[target]?.entered.length === crossed.length ? steps[target].left : [];
      steps.splice(target > origin ? target : origin + 1, 0, { subject, id, transition, entered: crossed, left, ways: [], events: [] });
    }
    return steps.map((step) => {
      const point = points.find(({ subject }) => subject === step.subject);
      const hits = (point?.condition && this.#run.breakpoints[step.subject]?.hits.filter(([at]) => at === record.position).map(([, number]) => number)) || [];
      return { ...step, pairs: this.#pairsOf(step, hits), condition: point?.condition, stops: Boolean(point && (!point.condition || hits.length)) };
    });
  }

  // The record before and after, for each that it has become. `meets` marks those for which a condition is true.
  #pairsOf({ entered, left }, hits) {
    const numbers = left.length ? left.map(([, number], at) => [originAmong(entered, left, at)?.[1], number]) : entered.map(([, number]) => [number]);
    return numbers.map(([before, after]) => ({ before: this.#run.records[before], after: this.#run.records[after], meets: hits.includes(before) || hits.includes(after) }));
  }

  #keyOf(id, position) {
    return `${this.#sourceOf(id, position)} ${position}`;
  }

  #transition(subject) {
    return this.#outline.transitions.find((each) => each.subject === subject);
  }

  #passagesAt(subject) {
    const crossing = ({ index }) => this.#run.transitions[index].crossed?.passages ?? [];
    if (this.#transition(subject)) return crossing(this.#transition(subject));
    const part = this.#outline.components.find((each) => each.subject === subject);
    const component = this.#run.components.find(({ id }) => id === part?.id);
    if (!component) return [];
    // A data filter's deleted records are seen only on its transitions.
    const served = part.compares ? this.#outline.transitions.filter(({ from }) => from === part.id).flatMap(crossing) : [];
    return [component.entered, component.left, component.unmatched].flatMap((place) => place?.passages ?? []).concat(served);
  }
}
