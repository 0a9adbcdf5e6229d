// Checks the draft after each edit. The event "problems" follows, and the pickers ask here what to offer.
import { latest } from "./dom.js";
import { confirmVersion, draft, emit, inTurn, on } from "./draft.js";
import { attempt } from "./server.js";

export const inspection = { problems: [], schemas: [], scopes: {}, offers: {}, functions: [], variables: [] };

export const problemsOf = (subject) => inspection.problems.filter((problem) => problem.subject === subject || problem.also?.includes(subject));

export function markOf(problems) {
  if (!problems.length) return "";
  return problems.every((problem) => problem.warning) ? "warning" : "error";
}

// The attributes that a setting can name.
export function attributesAt(subject, path) {
  const fits = (start) => start.every((step, at) => step === "*" || step === path[at]);
  const [, schema] = inspection.scopes[subject]?.find(([start]) => fits(start)) ?? [];
  return inspection.schemas[schema] ?? [];
}

export function showProblems(problems) {
  inspection.problems = problems;
  emit("problems");
}

export const inspect = latest(async () => {
  const found = await attempt("inspect");
  const version = await inTurn(() => draft.state.version);
  if (found.version > version) await confirmVersion();
  if (found.version < draft.state.version) return void inspect();
  const failure = { subject: "line", path: [], message: `The line could not be checked. ${found.refused}`, warning: true };
  Object.assign(inspection, found);
  showProblems(found.problems ?? [failure]);
});

on("edited", inspect);
