// How components and transitions look. Their colours are in the style sheet.
import { counted, icon } from "./dom.js";
import { forks, labelOf, MOST_NOTE, SIZE } from "./layout.js";

const glyphs = new Map();

// The character that stands for an icon in the icon font.
function glyph(name) {
  if (!glyphs.has(name)) {
    const probe = document.body.appendChild(icon(name));
    glyphs.set(name, getComputedStyle(probe, "::before").content.slice(1, -1));
    probe.remove();
  }
  return glyphs.get(name);
}

const parts = (...named) => named.map(([tagName, selector]) => ({ tagName, selector, className: `shape-${selector}` }));
const centred = { textAnchor: "middle", textVerticalAnchor: "middle" };
const TEXT_WIDTH = SIZE.width - 52;
const SIGN_WIDTH = 10;

// JointJS would measure each text in the page, and so lay the page out again for each.
const ruler = document.createElement("canvas").getContext("2d");
const { fontFamily } = getComputedStyle(document.body);

function widthOf(text, font) {
  ruler.font = `${font} ${fontFamily}`;
  return ruler.measureText(text).width;
}

function clipped(text, font) {
  const letters = [...text.replace(/\s+/g, " ")].slice(0, TEXT_WIDTH);
  if (widthOf(letters.join(""), font) <= TEXT_WIDTH) return letters.join("");
  while (widthOf(`${letters.join("")}…`, font) > TEXT_WIDTH) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

export const Box = joint.dia.Element.define(
  "line.Box",
  {
    size: SIZE,
    attrs: {
      root: { magnet: "passive", tabindex: 0, role: "button" },
      body: { ...SIZE, rx: 8 },
      tile: { x: 8, y: 9, width: 30, height: 30, rx: 6 },
      icon: { x: 23, y: 25, ...centred },
      title: { x: 45, y: 17, fontSize: 13, fontWeight: 600, textVerticalAnchor: "middle" },
      kind: { x: 45, y: 33, fontSize: 11, textVerticalAnchor: "middle" },
      point: { x: 8, y: -9, height: 15, rx: 4 },
      pointText: { y: -1, ...centred },
      mark: { cx: SIZE.width - 6, cy: 0, r: 9 },
      markText: { x: SIZE.width - 6, y: 0.5, ...centred },
      stop: { cx: 2, cy: SIZE.height - 2, r: 7 },
      port: { cx: SIZE.width, cy: SIZE.height / 2, r: 6, magnet: true },
    },
  },
  {
    markup: parts(
      ["rect", "body"],
      ["rect", "tile"],
      ["text", "icon"],
      ["text", "title"],
      ["text", "kind"],
      ["rect", "point"],
      ["text", "pointText"],
      ["circle", "port"],
      ["circle", "stop"],
      ["circle", "mark"],
      ["text", "markText"],
    ),
  },
);

// Drawing is slow and most edits leave most shapes as they were, so each remembers what it shows.
const looks = new WeakMap();

function looksOtherwise(cell, ...look) {
  const before = looks.get(cell);
  looks.set(cell, JSON.stringify(look));
  return looks.get(cell) !== before;
}

export function dressBox(box, { title, kind, family, icon: name, start, end }, problems, stops) {
  if (!looksOtherwise(box, title, kind, family, name, start, end, problems, stops)) return;
  const point = [start && "START", end && "END"].filter(Boolean).join(", ");
  const width = point && 10 + point.length * 6;
  box.attr({
    root: { "aria-label": `${title}, ${kind}${stops ? ", breakpoint" : ""}`, "data-family": family, "data-stops": String(stops), "data-point": point, title: `${title} (${kind})` },
    icon: { text: glyph(name) },
    title: { text: clipped(title, "600 13px") },
    kind: { text: clipped(kind, "11px") },
    point: { width: width || 0 },
    pointText: { text: point, x: 8 + width / 2 },
    markText: { text: String(problems || "") },
  });
}

export const Sticker = joint.dia.Element.define(
  "line.Sticker",
  {
    z: -2,
    attrs: {
      root: { magnet: false, tabindex: 0, role: "button" },
      sheet: { width: "calc(w)", height: "calc(h)", rx: 4 },
      frame: { width: "calc(w)", height: "calc(h)" },
      corner: { d: "M calc(w) calc(h - 16) v 16 h -16 z" },
    },
  },
  {
    markup: [
      ...parts(["rect", "sheet"]),
      { tagName: "foreignObject", selector: "frame", children: [{ tagName: "div", namespaceURI: "http://www.w3.org/1999/xhtml", className: "shape-words" }] },
      ...parts(["path", "corner"]),
    ],
  },
);

export function dressSticker(sticker, element, { text, colour }) {
  const words = element.querySelector(".shape-words");
  if (looksOtherwise(sticker, text, colour)) {
    words.textContent = text;
    sticker.attr({ root: { "aria-label": `Note: ${text}`, "data-colour": colour } });
  }
  const { width, height } = sticker.size();
  if (words.offsetHeight > height) sticker.resize(width, Math.min(MOST_NOTE, words.offsetHeight));
}

export const Arrow = joint.dia.Link.define(
  "line.Arrow",
  {
    z: -1,
    connector: { name: "curve", args: { sourceDirection: "right", targetDirection: "left" } },
    attrs: {
      root: { tabindex: 0, role: "button" },
      reach: { connection: true },
      line: { connection: true, targetMarker: { d: "M 9 -4.5 0 0 9 4.5 z", fill: "context-stroke", stroke: "none" } },
    },
  },
  { markup: parts(["path", "reach"], ["path", "line"]) },
);

function pill(name, text, width, distance, offset, annotations = []) {
  const around = { x: -width / 2 - 6, y: -9, width: width + 12, height: 17, rx: 8 };
  return {
    markup: [
      { tagName: "rect", selector: "pill", className: `shape-${name}` },
      { tagName: "text", selector: "text", className: `shape-${name}-text` },
    ],
    attrs: { text: { text, annotations, fontSize: 11, ...centred }, pill: around },
    position: { distance, offset: { x: 0, y: offset } },
  };
}

// `count` is how many records crossed it in the run whose counts are shown.
export function dressArrow(arrow, transition, title, count, stops) {
  const { number, carries, carriesIcon, carriesWords, label, condition, secondary } = transition;
  const distance = forks(transition) ? 0.56 : 0.47;
  if (!looksOtherwise(arrow, number, carries, label, condition, secondary, distance, title, count, stops)) return;
  const start = `${number} `;
  const sign = carries ? `${glyph(carriesIcon)} ` : "";
  const annotations = [{ start: 0, end: start.length - 1, attrs: { class: "shape-number" } }];
  if (sign) annotations.push({ start: start.length, end: start.length + 1, attrs: { class: `shape-sign carries-${carries}` } });
  const width = widthOf(number, "700 11px") + (sign ? SIGN_WIDTH + widthOf(" ", "11px") : 0) + widthOf(` ${labelOf(transition)}`.trimEnd(), "11px");
  const labels = [pill("label", `${start}${sign}${labelOf(transition)}`.trim(), width, distance, 0, annotations)];
  const figure = count?.toLocaleString("en");
  if (figure) labels.push(pill("count", figure, widthOf(figure, "700 11px"), distance, secondary || number > 1 ? 19 : -19));
  if (stops) labels.push({ markup: parts(["circle", "stop"]), attrs: { stop: { r: 6 } }, position: { distance, offset: { x: -width / 2 - 10, y: 0 } } });
  arrow.labels(labels);
  const about = [`${title}, transition ${number}`, secondary && "secondary input", carriesWords, label, condition, stops && "breakpoint"];
  const words = about.filter(Boolean).join(", ");
  arrow.attr({ root: { "aria-label": words, title: words, "aria-description": count === undefined ? null : counted(count, "record"), "data-secondary": String(secondary), "data-stops": String(stops) } });
}
