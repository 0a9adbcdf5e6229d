// Which part of the canvas is in view: panning, zooming and fitting.

const [LEAST_SCALE, MOST_SCALE] = [0.2, 2];
const MARGIN = 28;

export class Viewport {
  #paper;
  #spaceIsDown = false;

  constructor(paper) {
    this.#paper = paper;
    paper.on("blank:pointerdown", (event) => {
      const { tx, ty } = paper.translate();
      event.data = { grip: this.pans(event) && { x: event.clientX - tx, y: event.clientY - ty } };
    });
    paper.on("blank:pointermove", ({ clientX, clientY, data: { grip } }) => grip && paper.translate(clientX - grip.x, clientY - grip.y));
    for (const type of ["keydown", "keyup", "blur"]) {
      addEventListener(type, ({ key }) => (key === " " || type === "blur") && (this.#spaceIsDown = type === "keydown"));
    }
    paper.el.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  // Whether a drag that starts so moves the view, and selects nothing.
  pans({ type, button, ctrlKey, metaKey }) {
    return type === "touchstart" || button === 1 || ctrlKey || metaKey || this.#spaceIsDown;
  }

  zoom(factor, around = this.#paper.getArea().center()) {
    const scale = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, this.#paper.scale().sx * factor));
    this.#paper.scaleUniformAtPoint(scale, around);
  }

  fit() {
    const contentArea = this.#paper.model.getBBox();
    if (!contentArea || !this.#paper.el.checkVisibility()) return;
    const limits = { padding: MARGIN, minScale: LEAST_SCALE, maxScale: 1 };
    this.#paper.transformToFitContent({ contentArea, verticalAlign: "middle", horizontalAlign: "middle", ...limits });
  }

  scaleToFit() {
    const [content, { width, height }] = [this.#paper.model.getBBox(), this.#paper.getComputedSize()];
    return Math.min((width - 2 * MARGIN) / content.width, (height - 2 * MARGIN) / content.height);
  }

  // Pans no further than it takes to show a rectangle.
  reveal(rectangle) {
    const [area, { sx }, { tx, ty }] = [this.#paper.getArea(), this.#paper.scale(), this.#paper.translate()];
    const wanted = rectangle.clone().inflate(MARGIN / 2);
    const shift = (axis, side) =>
      Math.max(area[axis] - wanted[axis], Math.min(0, area[axis] + area[side] - wanted[axis] - wanted[side]));
    this.#paper.translate(tx + shift("x", "width") * sx, ty + shift("y", "height") * sx);
  }

  showsAll() {
    const content = this.#paper.model.getBBox();
    return !content || this.#paper.getArea().containsRect(content.inflate(MARGIN / 2));
  }

  #wheel(event) {
    event.preventDefault();
    const { tx, ty } = this.#paper.translate();
    if (!event.ctrlKey) return this.#paper.translate(tx - event.deltaX, ty - event.deltaY);
    const factor = Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150);
    this.zoom(factor, this.#paper.clientToLocalPoint(event.clientX, event.clientY));
  }
}
