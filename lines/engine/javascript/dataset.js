// The objects that scripts see. They are views of one row of the columns that Python sent.

const TYPES = new Map(["String", "Number", "Boolean", "Date"].map((type) => [type.toLowerCase(), type]));

let lastMissing = null; // The last attribute that was asked for and is absent; it explains "null has no get".

class Column {
  constructor({ name, type, multivalued, values }, count, frame) {
    this.name = name;
    this.type = type;
    this.multivalued = multivalued;
    this.isText = type === "String" && !multivalued;
    this.values = unpacked(values, count);
    this.frame = frame;
    this.touched = false;
    this.changed = []; // The rows, unless it is text: that goes back whole, which costs less than noting them.
    this.lastChanged = -1;
    this.attribute = null;
    this.attributeRow = -1;
  }

  attributeAt(row) {
    if (this.attributeRow !== row) this.attribute = new Attribute(this, { row: (this.attributeRow = row) });
    return this.attribute;
  }

  items(row) {
    const value = this.values[row] ?? "";
    return value === "" ? [] : this.multivalued ? value : [value];
  }

  shown(item) {
    return item !== null && this.type === "Date" ? new NativeDate(item) : item;
  }

  store(row, value) {
    if (this.frame !== frame || row !== frame.row) throw new TypeError("Only the current dataset can be changed.");
    this.values[row] = value;
    this.touched = true;
    if (!this.isText && this.lastChanged !== row) this.changed.push((this.lastChanged = row));
  }

  /** Stores what `convert` gives, or raises the event and leaves the attribute out. */
  assign(row, convert) {
    try {
      this.store(row, convert());
    } catch (error) {
      if (!(error instanceof ConversionError)) throw error;
      this.store(row, null);
      frame.damage("conversion error", `${this.name}: ${error.reason}`);
    }
  }

  set(row, value) {
    if (this.isText && typeof value === "string" && value.isWellFormed()) {
      this.store(row, value);
    } else {
      this.assign(row, () => stored(unwrapped(value), this.type, this.multivalued));
    }
  }
}

let valuesOf;

class Attribute {
  #column;
  #place;

  constructor(column, place) {
    this.#column = column;
    this.#place = place;
  }

  static {
    valuesOf = (attribute) => {
      const column = attribute.#column;
      return column.multivalued ? [...attribute] : attribute.get();
    };
  }

  get(index = 0) {
    const column = this.#column;
    if (column.isText) return index === 0 ? (column.values[this.#place.row] ?? null) : null;
    return column.shown(column.items(this.#place.row)[index] ?? null);
  }

  getAsString(index = 0) {
    const value = this.get(index);
    return value === null ? "" : storedText(value);
  }

  set(value, index) {
    if (index === undefined) this.#column.set(this.#place.row, value);
    else this.#splice(index, 1, value);
  }

  add(value, index = this.length) {
    this.#splice(index, 0, value);
  }

  remove(index) {
    this.#splice(index, 1, []);
  }

  clear() {
    this.#column.set(this.#place.row, []);
  }

  indexOf(value) {
    try {
      return this.#column.items(this.#place.row).indexOf(storedValue(unwrapped(value), this.#column.type));
    } catch (error) {
      if (error instanceof ConversionError) return -1;
      throw error;
    }
  }

  get length() {
    return this.#column.items(this.#place.row).length;
  }

  getName() {
    return this.#column.name;
  }

  getType() {
    return this.#column.type;
  }

  isMultivalued() {
    return this.#column.multivalued;
  }

  toString() {
    return this.getAsString();
  }

  toJSON() {
    return valuesOf(this);
  }

  [Symbol.toPrimitive](hint) {
    const value = this.get();
    if (hint === "string" || (value instanceof NativeDate && hint === "default")) return this.getAsString();
    return value instanceof NativeDate ? +value : value;
  }

  *[Symbol.iterator]() {
    for (let index = 0; index < this.length; index++) yield this.get(index);
  }

  #splice(index, removed, value) {
    const column = this.#column;
    const items = column.items(this.#place.row);
    if (!Number.isInteger(index) || index < 0 || index > items.length) {
      throw new RangeError(`${column.name} has ${items.length} values, so there is no index ${index}.`);
    }
    column.assign(this.#place.row, () => {
      const given = unwrapped(value);
      const added = (Array.isArray(given) ? given : [given]).map((item) => storedValue(item, column.type));
      column.store(this.#place.row, column.values[this.#place.row]); // Refuses a foreign record before its list is changed.
      if (added.length > 1) return this.#fitted([...items.slice(0, index), ...added, ...items.slice(index + removed)]);
      items.splice(index, removed, ...added);
      return this.#fitted(items);
    });
  }

  #fitted(items) {
    const column = this.#column;
    return column.multivalued ? items : stored(items.map((item) => column.shown(item)), column.type, false);
  }
}

function unwrapped(value) {
  if (value instanceof Attribute) return valuesOf(value);
  return Array.isArray(value) ? value.flatMap(unwrapped) : value;
}

/** A dataset over `place`, which has `columns` and `row`. Its methods win over attributes of the same name. */
function datasetOf(place) {
  const names = () => [...place.columns.keys()].filter((name) => has(name));
  const has = (name) => (place.columns.get(name)?.values[place.row] ?? null) !== null;
  const column = (name, type, multivalued) => {
    if (!place.columns.has(name)) frame.addUndeclared(name, type, multivalued);
    return place.columns.get(name);
  };
  const get = (name) => {
    const found = place.columns.get(name);
    if (found !== undefined && (found.values[place.row] ?? null) !== null) return found.attributeAt(place.row);
    lastMissing = name;
    return null;
  };
  const methods = {
    __proto__: null,
    get,
    add(name, type, multivalued = false) {
      const known = TYPES.get(String(type ?? "String").toLowerCase());
      if (!known) throw new TypeError(`${type} is not a type. Use String, Number, Boolean or Date.`);
      if (!has(name)) column(name, known, Boolean(multivalued)).set(place.row, []);
      return get(name);
    },
    remove(name) {
      if (has(name)) place.columns.get(name).store(place.row, null);
    },
    duplicate(name, newName) {
      if (has(newName)) throw new Error(`The dataset already has an attribute "${newName}".`);
      const from = get(name);
      if (from) column(newName, from.getType(), from.isMultivalued()).set(place.row, from);
    },
    rename(name, newName) {
      methods.duplicate(name, newName);
      methods.remove(name);
    },
    isEmpty: (name) => !has(name) || place.columns.get(name).items(place.row).every((item) => (item ?? "") === ""),
    addEvent: (name, message = "Raised by a script.") => frame.raise(String(name), String(message)),
    removeEvent: (name) => frame.setEvents(frame.events().filter((event) => event !== name)),
    clearEvents: () => frame.setEvents([]),
    hasEvent: (name) => frame.events().includes(name),
    getEvents: () => [...frame.events()],
    eventCount: () => frame.events().length,
  };
  return new Proxy({}, {
    get(_, name) {
      if (name === "length") return names().length;
      if (typeof name === "string") return methods[name] ?? get(name);
      return name === Symbol.toPrimitive ? () => JSON.stringify(datasetOf(place)) : undefined;
    },
    set(_, name, value) {
      if (value === null || value === undefined) methods.remove(name);
      else column(name, "String", false).set(place.row, value);
      return true;
    },
    deleteProperty(_, name) {
      methods.remove(name);
      return true;
    },
    has: (_, name) => has(name),
    ownKeys: names,
    getOwnPropertyDescriptor: (_, name) =>
      has(name) ? { value: get(name), enumerable: true, configurable: true, writable: true } : undefined,
  });
}

/**
 * The same dataset for code that only names its attributes and keeps no state, at a third of the cost: each attribute
 * is one object that moves on with the row, behind a plain accessor. It needs none if it is always there.
 */
function withAccessors(general, place, columns, changing) {
  const quick = Object.create(general);
  for (const [name, column] of columns) {
    if (name === "length" || settings.methods.includes(name)) continue;
    const { values, isText } = column;
    const attribute = new Attribute(column, place);
    if (isText) {
      const get = (index) => (index === undefined || index === 0 ? values[place.row] : null);
      Object.defineProperty(attribute, "get", { value: get });
    }
    column.attributeAt = () => attribute;
    const accessors = {
      get() {
        if (values[place.row] !== null) return attribute;
        lastMissing = name;
        return null;
      },
      set(value) {
        if (isText && typeof value === "string" && value.isWellFormed()) {
          values[place.row] = value;
          column.touched = true;
        } else {
          general[name] = value;
        }
      },
    };
    const isAlwaysThere = !changing.includes(name) && indexOf(values, null) < 0;
    Object.defineProperty(quick, name, isAlwaysThere ? { value: attribute } : accessors);
  }
  return quick;
}
