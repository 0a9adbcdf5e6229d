// A drag on the empty canvas selects what its rectangle touches, and a click there selects nothing.
import { byId } from "./dom.js";
import { emit } from "./draft.js";
import { choose, chosen } from "./selection.js";

export function selectWithBand(paper, viewport) {
  const band = byId("band");
  let start = null;
  // JointJS takes a quick drag for a click too.
  let dragged = false;

  const areaTo = ({ clientX, clientY }) => new g.Rect(start.x, start.y, clientX - start.x, clientY - start.y).normalize();
  // A note often lies behind the components that it is about, so only a band around all of it takes it.
  const within = (area) => paper.model.getElements().filter((cell) => (cell.get("note") ? area.containsRect(cell.getBBox()) : area.intersect(cell.getBBox())));

  paper.on("blank:pointerdown", (event) => {
    start = viewport.pans(event) ? null : { x: event.clientX, y: event.clientY };
    dragged = false;
  });
  paper.on("blank:pointerclick", ({ shiftKey, button }) => dragged || shiftKey || button || emit("pick", "line"));
  paper.on("blank:pointermove", (event) => {
    dragged = true;
    if (!start) return;
    const { x, y, width, height } = areaTo(event);
    const frame = paper.el.getBoundingClientRect();
    Object.assign(band.style, { left: `${x - frame.x}px`, top: `${y - frame.y}px`, width: `${width}px`, height: `${height}px` });
    band.hidden = false;
  });
  paper.on("blank:pointerup", (event) => {
    if (band.hidden) return;
    band.hidden = true;
    const kept = event.shiftKey ? chosen().map(({ subject }) => subject) : [];
    choose([...new Set([...kept, ...within(paper.clientToLocalRect(areaTo(event))).map(({ id }) => id)])]);
  });
}
