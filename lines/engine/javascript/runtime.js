// Runs one piece of a line's code over many records, and sets up the globals that it sees.

const { parse, stringify } = JSON;
const clock = NativeDate.now;
const evaluate = eval;
const SLICE_MILLISECONDS = 200; // Python gets control back this often, so its time limit applies to one call.
const MAX_PRINTED = 1000;

let frame = null;
let printed = [];
const compiled = new Map();
const current = { columns: null, row: 0 };
const noRecord = new Proxy({}, {
  get() {
    throw new Error("There is no dataset here: this code runs outside any record.");
  },
});
current.columns = noRecord;
const currentDataset = datasetOf(current);

const columnsOf = ({ columns, count }, owner) => new Map(columns.map((each) => [each.name, new Column(each, count, owner)]));

class Frame {
  constructor(request) {
    this.request = request;
    this.row = 0;
    this.columns = columnsOf(request, this);
    this.candidates = request.candidates && columnsOf(request.candidates, null);
    this.eventColumn = new Column({ values: request.events ?? [] }, 0, this);
    this.undeclared = [];
    this.results = [];
    this.raised = [];
    this.damaged = [];
    this.failed = [];
    this.error = null;
    this.ended = false;
  }

  events() {
    return this.eventColumn.values[this.row] ?? [];
  }

  setEvents(names) {
    this.eventColumn.store(this.row, names);
  }

  raise(name, message) {
    if (!name) throw new TypeError("An event needs a name.");
    this.setEvents([...this.events(), name.toWellFormed()]);
    this.raised.push([this.row, name.toWellFormed(), message.toWellFormed()]);
  }

  damage(name, message) {
    this.raise(name, message);
    this.damaged.push(this.row);
  }

  addUndeclared(name, type, multivalued) {
    this.columns.set(name, new Column({ name, type, multivalued }, 0, this));
    this.undeclared.push(name);
  }

  /** Forgets the call's temporary attributes, and names one that it left behind. */
  dropUndeclared() {
    const left = this.undeclared.find((name) => this.columns.get(name).values[this.row] !== null);
    for (const name of this.undeclared.splice(0)) this.columns.delete(name);
    return left;
  }

  converted(value, convert) {
    const { name, type, multivalued } = this.request.target;
    try {
      return convert(unwrapped(value), type, multivalued);
    } catch (error) {
      if (!(error instanceof ConversionError)) throw error;
      this.damage("conversion error", `${name}: ${error.reason}`);
      return undefined;
    }
  }
}

function describe(value) {
  if (value instanceof Attribute) return `the Attribute ${value.getName()}; add .get() for its value`;
  return typeof value === "string" ? stringify(value) : typeof value === "object" && value ? "an object" : String(value);
}

function verdict(value) {
  if (typeof value === "boolean") return value;
  throw new TypeError(`It must give true or false, but gave ${describe(value)}`);
}

/** What each kind of request makes of one record. `call` runs the line's code. */
const MODES = {
  value(call) {
    const value = call();
    const { type, multivalued } = frame.request.target;
    if (typeof value === "string" && type === "String" && !multivalued && value.isWellFormed()) return value;
    return frame.converted(value, stored) ?? null;
  },
  condition: (call) => verdict(call() ?? false),
  call: (call) => call() !== false,
  read: (call) => verdict(call()),
  flush: (call) => call() === true,
  each(call) {
    const column = frame.columns.get(frame.request.target.name);
    const items = column.values[frame.row];
    try {
      const replaced = items.map((item) => {
        column.values[frame.row] = [item];
        return frame.converted(call(), (value, type) => stored(value, type, false));
      });
      return replaced.includes(undefined) ? null : replaced.map((item) => (item === "" ? null : item));
    } finally {
      column.values[frame.row] = items;
    }
  },
  select(call) {
    const { offsets, rows } = frame.request.candidates;
    const candidates = [];
    for (const row of rows.slice(offsets[frame.row], offsets[frame.row + 1])) {
      candidates.push(datasetOf({ columns: frame.candidates, row }));
    }
    const chosen = call(dataset, [...candidates]) ?? null;
    if (chosen === null || candidates.includes(chosen)) return chosen && candidates.indexOf(chosen);
    throw new TypeError(`It must give one of the candidates or null, but gave ${describe(chosen)}`);
  },
};

function explain(error) {
  const thrown = error instanceof ConversionError ? error.reason : error instanceof Error ? String(error) : describe(error);
  const text = thrown.slice(0, 2000).toWellFormed().replace(/\.$/, "");
  const inner = /at (\S+) \(<input>:(\d+):/g;
  const frames = [...String(error?.stack ?? "").matchAll(inner)].filter(([, name]) => settings.functions.includes(name));
  const where = frames.length ? ` (in ${frames[0][1]}, line ${frames[0][2]} of the script)` : "";
  if (!(error instanceof TypeError) || !/of null/.test(text) || lastMissing === null) return `${text}${where}.`;
  const access = /^[A-Za-z_$][\w$]*$/.test(lastMissing) ? `.${lastMissing}` : `.get(${stringify(lastMissing)})`;
  return `${text}${where}. The record has no attribute "${lastMissing}": write dataset${access}?.get(), or test it first.`;
}

function runRows() {
  const { code, mode, count, tolerant } = frame.request;
  const call = compiled.get(code);
  const handle = MODES[mode];
  const produces = mode === "read" || mode === "flush";
  const { results, undeclared } = frame;
  const deadline = clock() + SLICE_MILLISECONDS;
  for (let row = frame.row; row < count && clock() < deadline; frame.row = ++row) {
    current.row = row;
    lastMissing = null;
    let result = null;
    try {
      result = handle(call);
    } catch (error) {
      // QuickJS throws null when it has no memory left to make an Error of.
      if (error === null || (error instanceof InternalError && /memory/.test(error.message))) throw error;
      const message = `${frame.request.shown} failed: ${explain(error)}`;
      if (!tolerant) return (frame.error = message);
      frame.damage("script error", message);
      frame.failed.push(frame.row);
    }
    const left = undeclared.length ? frame.dropUndeclared() : undefined;
    if (produces && !result) return (frame.ended = true);
    if (left !== undefined) {
      return (frame.error = `${frame.request.shown} added "${left}", which nothing declares. List it under attributes.`);
    }
    results[row] = result;
  }
  return frame.row === count;
}

function packedResults() {
  const { results, request } = frame;
  if (request.mode === "call" || request.mode === "condition") return packedFlags(results, request.mode === "call");
  return request.mode === "value" && request.target.type === "String" && !request.target.multivalued ? packedTexts(results) : results;
}

/** With no `rows`, the values are those of all the rows that were run. */
function changesOf(column) {
  if (column.isText) {
    column.values.length = frame.row;
    return { rows: null, values: packedTexts(column.values) };
  }
  const everyRow = frame.row === frame.request.count && column.changed.length === frame.row;
  if (everyRow) return { rows: null, values: column.values };
  const rows = column.changed.filter((row) => row < frame.row);
  const values = rows.map((row) => column.values[row]);
  return { rows, values };
}

function takePrinted() {
  return printed.splice(0);
}

function resume() {
  if (!runRows()) return stringify({ printed: takePrinted(), more: true });
  const changed = [...frame.columns.values()].filter((column) => column.touched);
  const reply = stringify({
    printed: takePrinted(),
    row: frame.row,
    error: frame.error,
    ended: frame.ended,
    results: packedResults(),
    changed: changed.map((column) => [column.name, changesOf(column)]),
    events: changesOf(frame.eventColumn),
    raised: frame.raised.filter(([row]) => row < frame.row),
    damaged: frame.damaged.filter((row) => row < frame.row),
    failed: frame.failed,
  });
  if (frame.request.namesOnly) globalThis.dataset = currentDataset;
  frame = null;
  current.columns = noRecord;
  return reply;
}

function begin(text) {
  frame = new Frame(parse(text));
  const { code, recordless, namesOnly, changing } = frame.request;
  if (namesOnly) globalThis.dataset = withAccessors(currentDataset, current, frame.columns, changing);
  if (!compiled.has(code)) compiled.set(code, evaluate(code)(piece));
  current.columns = recordless ? noRecord : frame.columns;
  return resume();
}

/** A value as a macro writes it among other text. */
function piece(value) {
  if (typeof value === "string") return value;
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return numberText(value);
  if (Array.isArray(value)) return value.map(piece).join(",");
  return value instanceof NativeDate ? storedText(value) : String(value);
}

function matches(text) {
  const [pattern, values] = parse(text);
  const regex = new RegExp(pattern);
  const deadline = clock() + SLICE_MILLISECONDS;
  const found = [];
  while (found.length < values.length && (found.length % 64 || !found.length || clock() < deadline)) {
    found.push(regex.test(values[found.length]));
  }
  return stringify(found);
}

function installGlobals() {
  const define = (name, value) => Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
  define("dataset", currentDataset);
  define("config", new Proxy(settings.config, {
    get: (known, name) => (name === "siloName" && frame?.request.silos?.[frame.row]) || known[name],
    set(_, name) {
      throw new TypeError(`config.${String(name)} cannot be changed by a script.`);
    },
  }));
  define("print", (...values) => {
    const shown = (value) => (value?.constructor === Object ? stringify(value) : piece(value));
    if (printed.length < MAX_PRINTED) printed.push(values.map(shown).join(" ").slice(0, 10000).toWellFormed());
  });

  // A run has one time, and gives the same result when it is repeated.
  define("Date", new Proxy(NativeDate, {
    construct: (native, given, wanted) => Reflect.construct(native, given.length ? given : [settings.asOf], wanted),
    apply: () => new NativeDate(settings.asOf).toString(),
  }));
  NativeDate.now = () => settings.asOf;
  NativeDate.prototype.constructor = Date;
  delete globalThis.performance;
  let seed = BigInt.asUintN(64, BigInt(settings.asOf));
  Math.random = () => {
    seed = BigInt.asUintN(64, seed * 6364136223846793005n + 1442695040888963407n);
    return Number(seed >> 11n) / 2 ** 53;
  };
}

installGlobals();
const entries = { begin, resume, matches, halted: () => stringify({ row: frame?.row ?? 0, printed: takePrinted() }) };
