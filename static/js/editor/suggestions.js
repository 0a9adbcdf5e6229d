// What a field can be completed with. A suggestion is { name, note }, with `text` if that is inserted instead.
import { draft } from "./draft.js";
import { attributesAt, inspection } from "./inspection.js";

const DATASET_METHODS = ["get", "isEmpty", "hasEvent", "addEvent", "add", "remove"];
const ATTRIBUTE_MEMBERS = ["get()", "getAsString()", "length", "indexOf(", "set(", "add("];
const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;

const noted = (names, note) => names.map((name) => ({ name, note }));
const attributes = (path) => attributesAt(draft.subject, path).map(({ name, shape, list }) => ({ name, note: shape, list }));

// For a field that holds one name.
export function wholeValues(kind, path) {
  const offered = inspection.offers[draft.subject]?.[path[0]];
  // Of a list of names and values, only the names are offered.
  if (offered && (path.length === 1 || path.at(-1) === "[key]")) return offered;
  if (kind === "function" || kind === "hook") return noted(inspection.functions, "function");
  if (kind === "list_attribute") return attributes(path).filter(({ list }) => list);
  const readsColumn = path[0] === "attributes" && inspection.scopes[draft.subject]?.[0][0].join() === "attributes";
  return kind === "attribute" || (readsColumn && ["name", "column"].includes(path[2])) ? attributes(path) : [];
}

// For JavaScript: `before` is the code up to the word being typed.
export function codeWords(before, path, { withDataset = true } = {}) {
  if (/\bconfig\.$/.test(before)) return noted(inspection.variables, "variable");
  if (/\bdataset\.(get|isEmpty|remove)\(\s*["']$/.test(before)) return attributes(path);
  if (/\bdataset\.$/.test(before)) {
    const spelt = (name) => (NAME.test(name) && !DATASET_METHODS.includes(name) ? name : `get(${JSON.stringify(name)})`);
    const named = attributes(path).map((attribute) => ({ ...attribute, text: spelt(attribute.name) }));
    return [...named, ...DATASET_METHODS.map((name) => ({ name, note: "method", text: `${name}(` }))];
  }
  if (/\bdataset\.([\p{L}\p{N}_$]+|get\([^()]*\))\??\.$/u.test(before)) return noted(ATTRIBUTE_MEMBERS, "of an attribute");
  if (/[."']$/.test(before)) return [];
  const objects = [...(withDataset ? ["dataset"] : []), "config"].map((name) => ({ name, note: "object", text: `${name}.` }));
  return [...objects, ...inspection.functions.map((name) => ({ name, note: "function", text: `${name}()` }))];
}

export const columnNames = () => attributes(["attributes"]);
