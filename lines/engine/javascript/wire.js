// The twin of wire.py, which describes the forms that a column takes in JSON.

const NativeArray = Array;
const SEPARATOR = "\x7f";
const MANY_VALUES = 32;
const MOST_JOINED_CHARACTERS = 8 << 20; // Joining makes a copy, which counts towards the memory limit.

// A script may replace these methods with its own.
const asFunction = (method) => Function.prototype.call.bind(method);
const [join, indexOf, fill] = ["join", "indexOf", "fill"].map((name) => asFunction(Array.prototype[name]));
const [split, includes] = ["split", "includes"].map((name) => asFunction(String.prototype[name]));

function rowsWith(values, wanted) {
  const rows = [];
  for (let row = indexOf(values, wanted); row >= 0; row = indexOf(values, wanted, row + 1)) rows[rows.length] = row;
  return rows;
}

function unpacked(given, count) {
  if (given === null || given === undefined) return fill(NativeArray(count), null);
  if (given.joined === undefined) return given;
  const values = split(given.joined, SEPARATOR);
  const { absent } = given;
  for (let index = 0; index < absent.length; index++) values[absent[index]] = null;
  return values;
}

function packedTexts(values) {
  if (values.length < MANY_VALUES) return values;
  const all = join(values, "");
  if (all.length > MOST_JOINED_CHARACTERS || includes(all, SEPARATOR)) return values;
  return { joined: join(values, SEPARATOR), absent: rowsWith(values, null) };
}

/** Null counts as `usual`. */
function packedFlags(values, usual) {
  return { count: values.length, usual, others: rowsWith(values, !usual) };
}
