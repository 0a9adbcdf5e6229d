// Converts what scripts assign. This is the twin of conversion.py, and a property test keeps the two alike.
// A stored Date is its milliseconds since 1970; null is an empty value of any type but String.

const NativeDate = Date;
const BOOLEANS = new Map([["true", true], ["yes", true], ["1", true], ["false", false], ["no", false], ["0", false]]);
const NUMBER = /^[-+]?(?:(\d+)(?:\.(\d*))?|\.(\d+))(?:[eE][-+]?\d{1,4})?$/;
const ZONE = String.raw`(?: ?(Z|[+-]\d\d(?::?\d\d)?))?`;
const EXTENDED = new RegExp(String.raw`^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)?${ZONE}$`);
const BASIC = new RegExp(String.raw`^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)())?${ZONE}$`);
const DOTNET_JSON = /^\\?\/Date\((-?\d{1,15})(?:[+-]\d{4})?\)\\?\/$/;
const ODD_SPACES = /[\u00a0\u2007\u2009\u202f]/g;
const SPACE = /[\x1c-\x1f\x85]|[^\S\ufeff]/;
const MINUTE = 60000;
const HOUR = 3600000;
const DAY = 86400000;
const FIRST = -62135596800000;
const LAST = 253402300799999;

class ConversionError {
  constructor(reason) {
    this.reason = reason;
  }
}

const inRange = (time) => time >= FIRST && time <= LAST;
const inRangeSomewhere = (time) => time >= FIRST - 16 * HOUR && time <= LAST + 16 * HOUR;
const hoursIntoRange = (time) => (time < FIRST ? Math.ceil((FIRST - time) / HOUR) : Math.min(0, Math.floor((LAST - time) / HOUR)));
const offsetAt = (time) => -new NativeDate(time).getTimezoneOffset() * MINUTE;
const refuse = (text, why) => new ConversionError(`"${text.length > 80 ? text.slice(0, 80) + "…" : text}" ${why}`);

function dateText(time) {
  const isLocal = inRange(time + offsetAt(time));
  const offset = isLocal ? offsetAt(time) : hoursIntoRange(time) * HOUR;
  const shown = new NativeDate(time + offset).toISOString();
  if (isLocal && shown.endsWith("T00:00:00.000Z")) return shown.slice(0, 10);
  const zone = offset ? (offset < 0 ? "-" : "+") + new NativeDate(Math.abs(offset)).toISOString().slice(11, 16) : "Z";
  return shown.slice(0, shown.endsWith(".000Z") ? 19 : 23) + zone;
}

function fromWallClock(shown) {
  const before = offsetAt(shown - DAY);
  const after = offsetAt(shown + DAY);
  return offsetAt(shown - before) !== before && offsetAt(shown - after) === after ? shown - after : shown - before;
}

function readDate(text) {
  const stamp = Number(DOTNET_JSON.exec(text)?.[1]);
  if (inRangeSomewhere(stamp)) return stamp;
  const spaced = text.replace(ODD_SPACES, " ");
  const match = EXTENDED.exec(spaced) ?? BASIC.exec(spaced);
  if (match) {
    const [, year, month, day, hour = "00", minute = "00", second = "00", fraction = "", zone] = match;
    const iso = `${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}Z`;
    const shown = new NativeDate(iso);
    const [hours, minutes] = !zone || zone === "Z" ? [0, 0] : [+zone.slice(1, 3), zone.length > 3 ? +zone.slice(-2) : 0];
    if (inRange(+shown) && shown.toISOString() === iso && hours < 24 && minutes < 60) {
      const time = zone ? shown - (zone[0] === "-" ? -1 : 1) * (hours * 60 + minutes) * MINUTE : fromWallClock(+shown);
      if (inRangeSomewhere(time)) return time;
    }
  }
  throw refuse(text, "is not a Date in the format ISO 8601.");
}

/** For some powers of two, QuickJS writes 17 digits where fewer that are rounded up would do. */
function numberText(number) {
  const text = String(number);
  const match = text.length > 20 && /^(-?)(\d)\.(\d{15})\d(e.+)$/.exec(text);
  if (!match) return text;
  const [, sign, first, rest, exponent] = match;
  const digits = String(BigInt(first + rest) + 1n).replace(/0+$/, "");
  const shorter = `${sign}${digits[0]}.${digits.slice(1)}${exponent}`;
  return Number(shorter) === number ? shorter : text;
}

function significantDigits(text) {
  const [, whole = "", fraction = "", bare = ""] = NUMBER.exec(text);
  return (whole + fraction + bare).replace(/^0+/, "").replace(/0+$/, "");
}

function readNumber(text) {
  const signed = text.replaceAll("\u2212", "-");
  const plain = signed.endsWith("-") ? "-" + signed.slice(0, -1) : signed;
  if (!NUMBER.test(plain)) throw refuse(text, "is not a Number.");
  const number = Number(plain);
  if (Number.isFinite(number) && significantDigits(plain) === significantDigits(numberText(number))) return number;
  throw refuse(text, "has more digits than a Number holds. Keep it as a String.");
}

function readBoolean(text) {
  if (BOOLEANS.has(text.toLowerCase())) return BOOLEANS.get(text.toLowerCase());
  throw refuse(text, "is not a Boolean: true, false, yes, no, 1 or 0.");
}

const READERS = { Number: readNumber, Boolean: readBoolean, Date: readDate };

function storedText(value) {
  if (typeof value === "string") {
    if (value.isWellFormed()) return value;
    throw new ConversionError("The text holds half of a character. Cut it with Array.from(text), not by index.");
  }
  if (value instanceof NativeDate) {
    if (inRangeSomewhere(+value)) return dateText(+value);
    throw new ConversionError("The Date is invalid, or outside the years 1 to 9999.");
  }
  if (typeof value === "number" && !Number.isFinite(value)) throw new ConversionError(`${value} is not a value.`);
  if (typeof value === "number") return numberText(value);
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  throw new ConversionError("It is an object, not a String, Number, Boolean or Date.");
}

/** Without the characters around it that Python's `strip` removes. */
function trimmed(text) {
  let start = 0;
  let end = text.length;
  while (start < end && SPACE.test(text[start])) start++;
  while (end > start && SPACE.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/** One value as an attribute of `type` stores it. */
function storedValue(value, type) {
  if (value === null || value === undefined) return type === "String" ? "" : null;
  if (type === "Number" && Number.isFinite(value)) return value;
  const text = storedText(value);
  if (type === "String") return text;
  if (type === "Date" && value instanceof NativeDate) return +value;
  const bare = trimmed(text);
  return bare ? READERS[type](bare) : null;
}

/** A value or an array of them, as an attribute stores it. "" is an empty single value of any type. */
function stored(value, type, multivalued) {
  if (!Array.isArray(value)) {
    const single = storedValue(value, type) ?? "";
    return !multivalued ? single : single === "" ? [] : [single];
  }
  const items = Array.from(value, (item) => storedValue(item, type));
  if (multivalued) return items;
  const filled = items.filter((item) => item !== null && item !== "");
  if (filled.length <= 1) return filled[0] ?? "";
  throw new ConversionError(`It has ${filled.length} values, but is a single attribute. Declare it as multivalued.`);
}
