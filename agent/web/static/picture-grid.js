// The dialog for a picture that the reader is not sure of.
// The user places a grid on it, and names each group of squares that look alike. The result goes to the editor.

import * as api from "./api.js";
import { button, capitalised, count, element, messageOf, svg, withFullStop } from "./dom.js";

/** @import { Backdrop, Draft, Square, Views } from "./replies.js" */
/** @typedef {Views["groups"]} Found */
/** @typedef {Found["groups"][number]} Group */
/** @typedef {[left: number, top: number, right: number, bottom: number]} Box In the picture's pixels. */

const SYMBOLS = "HF012345678";
/** @type {Record<string, string>} */
const WORDS = { H: "Hidden", F: "Flag" };
const CORNERS = ["Top left", "Bottom right"];
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GRAB = 28; // A press this many screen pixels from a corner takes that corner.
const MOST_LISTED = 60;
const MOST_LINES = 200;
const PAUSE = 250; // The grid must rest for this many milliseconds before its squares are compared.

/**
 * Return the place of a square in a picture.
 * @type {(backdrop: Backdrop, square: Square) => { x: number, y: number, width: number, height: number }}
 */
export function placeOf({ xs, ys }, square) {
  const [row, col] = [Math.floor(square / (xs.length - 1)), square % (xs.length - 1)];
  return { x: xs[col], y: ys[row], width: xs[col + 1] - xs[col], height: ys[row + 1] - ys[row] };
}

/** @type {(view: SVGSVGElement, event: PointerEvent) => DOMPoint} Return the pixel of the picture that is pointed at. */
export const pixelAt = (view, { clientX, clientY }) =>
  new DOMPoint(clientX, clientY).matrixTransform(view.getScreenCTM()?.inverse());

/** @param {string} label */
function sizeField(label) {
  const input = Object.assign(element("input"), { type: "number", min: 1, max: MOST_LINES, required: true });
  return { input, label: element("label", "", label, input) };
}

class GridDialog {
  rows = sizeField("Rows");
  cols = sizeField("Columns");
  zoom = Object.assign(element("input"), { type: "checkbox" });
  status = Object.assign(element("p"), { role: "status" });
  unnamed = element("div", "groups");
  named = element("div", "groups");
  lines = svg("path", { class: "grid-lines" });
  labels = svg("g", {});
  corners = CORNERS.map((name) =>
    svg("path", {
      class: "grid-corner",
      tabindex: 0,
      role: "application",
      "aria-label": `${name} corner of the grid. The arrow keys move it, and Shift makes the steps larger.`,
    }),
  );
  /** @type {Map<Square, string>} What the user has named. It is kept when the grid is moved. */
  given = new Map();
  /** @type {Group | null} The group whose squares are outlined. */
  chosen = null;
  isStale = false; // The grid has moved since its groups were found.
  changes = 0;

  /** @param {Blob} blob @param {Found} found */
  constructor(blob, found) {
    const { width, height, xs, ys } = found.backdrop;
    this.blob = blob;
    this.found = found;
    this.url = URL.createObjectURL(blob);
    this.rows.input.valueAsNumber = ys.length - 1;
    this.cols.input.valueAsNumber = xs.length - 1;
    this.box = this.inPicture([xs[0], ys[0], xs[xs.length - 1], ys[ys.length - 1]]);
    const image = svg("image", { href: this.url, width, height });
    this.view = svg("svg", { class: "grid-view" }, image, this.lines, this.labels, ...this.corners);
    this.done = button("Done", () => this.dialog.close("done"), "primary");
    const help = "Drag the grid or its corners until it covers the squares. Then say what each group of squares is.";
    const fields = [this.rows.label, this.cols.label, element("label", "", this.zoom, "Zoom to the grid")];
    const read = element("details", "", element("summary", "", "Groups that were read"), this.named);
    const cancel = button("Cancel", () => this.dialog.close());
    this.dialog = element(
      "dialog",
      "grid-dialog",
      element("div", "grid-head", element("h2", "", "Name the squares"), element("p", "muted", help)),
      this.view,
      element("div", "grid-side", element("div", "grid-fields", ...fields), this.status, this.unnamed, read),
      element("footer", "", cancel, this.done),
    );
    this.dialog.ariaLabel = "Name the squares";
    this.view.onpointerdown = (event) => this.drag(event);
    this.corners.forEach((corner, at) => {
      corner.onkeydown = (event) => this.nudge(event, at);
    });
    this.rows.input.oninput = this.cols.input.oninput = () => {
      this.given.clear();
      this.moveTo(this.box);
    };
    this.zoom.checked = found.groups.some(({ symbol }) => symbol !== "?");
    this.zoom.onchange = () => this.frame();
    this.frame();
    this.listGroups();
  }

  /** @param {number[]} box @returns {Box} */
  inPicture([x0, y0, x1, y1]) {
    const { width, height } = this.found.backdrop;
    /** @type {(size: number, ...ends: number[]) => number[]} */
    const span = (size, ...ends) => ends.map((end) => Math.max(0, Math.min(end, size))).sort((a, b) => a - b);
    const [[left, right], [top, bottom]] = [span(width, x0, x1), span(height, y0, y1)];
    return [left, top, right, bottom];
  }

  frame() {
    const { width, height } = this.found.backdrop;
    const [left, top, right, bottom] = this.zoom.checked ? this.box : [0, 0, width, height];
    const margin = 0.05 * Math.max(right - left, bottom - top);
    const viewBox = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
    this.view.setAttribute("viewBox", viewBox.join(" "));
  }

  /**
   * Move a corner if the press is near one, and the whole grid if it is inside. Elsewhere, draw a new grid.
   * @param {PointerEvent} press
   */
  drag(press) {
    const { x, y } = pixelAt(this.view, press);
    const [left, top, right, bottom] = this.box;
    const reach = GRAB / (this.view.getScreenCTM()?.a ?? 1);
    const near = this.box.map((side, at) => Math.abs(side - (at % 2 ? y : x)) < reach);
    const isCorner = (near[0] || near[2]) && (near[1] || near[3]);
    const isInside = left < x && x < right && top < y && y < bottom;
    const start = isCorner || isInside ? this.box : [x, y, x, y];
    const moving = isCorner ? [near[0] && !near[2], near[1] && !near[3], near[2], near[3]] : [isInside, isInside, 1, 1];
    this.view.setPointerCapture(press.pointerId);
    this.view.onpointermove = (event) => {
      const now = pixelAt(this.view, event);
      this.moveTo(start.map((side, at) => side + (moving[at] ? [now.x - x, now.y - y][at % 2] : 0)));
    };
    this.view.onpointerup = this.view.onpointercancel = () => {
      this.view.onpointermove = null;
      this.frame();
    };
  }

  /** @param {KeyboardEvent} event @param {number} corner */
  nudge(event, corner) {
    const way = ARROWS[event.key];
    if (!way) return;
    event.preventDefault();
    const step = Math.ceil(this.found.backdrop.width / 600) * (event.shiftKey ? 10 : 1);
    this.moveTo(this.box.map((side, at) => side + (at >> 1 === corner ? step * way[at % 2] : 0)));
    this.frame();
  }

  /** @param {number[]} box */
  moveTo(box) {
    const change = ++this.changes;
    [this.box, this.isStale] = [this.inPicture(box), true];
    this.draw();
    setTimeout(() => change === this.changes && this.regroup(change), PAUSE);
  }

  /** @param {number} change */
  async regroup(change) {
    if (!this.hasSize()) {
      this.status.textContent = `Rows and columns must be whole numbers from 1 to ${MOST_LINES}.`;
      return;
    }
    const params = { box: this.box.map(Math.round).join(), rows: this.rows.input.value, cols: this.cols.input.value };
    const found = await api.get("groups", params, this.blob).catch(messageOf);
    if (change !== this.changes) return;
    if (typeof found === "string") {
      this.status.textContent = withFullStop(capitalised(found));
      return;
    }
    for (const group of found.groups) group.symbol = this.givenTo(group) ?? group.symbol;
    [this.found, this.isStale, this.chosen] = [found, false, null];
    this.listGroups();
  }

  hasSize() {
    return this.rows.input.checkValidity() && this.cols.input.checkValidity();
  }

  /** Return the name that the user gave to every square of a group, if they all have the same. @param {Group} group */
  givenTo({ squares }) {
    const symbol = this.given.get(squares[0]);
    return squares.every((square) => this.given.get(square) === symbol) ? symbol : undefined;
  }

  listGroups() {
    /** @param {boolean} isNamed */
    const list = (isNamed) =>
      this.found.groups
        .filter(({ symbol }) => (symbol !== "?") === isNamed)
        .slice(0, MOST_LISTED)
        .map((group, at) => this.groupRow(group, `${isNamed}-${at}`));
    this.unnamed.replaceChildren(...list(false));
    this.named.replaceChildren(...list(true));
    this.draw();
  }

  /** Return a sample of a group, with a radio button for each name. @param {Group} group @param {string} name */
  groupRow(group, name) {
    const { backdrop } = this.found;
    const image = svg("image", { href: this.url, width: backdrop.width, height: backdrop.height });
    const viewBox = Object.values(placeOf(backdrop, group.squares[0])).join(" ");
    const sample = svg("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" }, image);
    const radios = [...SYMBOLS].map((value) =>
      Object.assign(element("input"), { type: "radio", name, value, checked: value === group.symbol }),
    );
    const choices = radios.map((radio) => element("label", "", radio, WORDS[radio.value] ?? radio.value));
    const size = count(group.squares.length, "square");
    const row = element("div", "group", element("div", "", sample, size), element("div", "names", ...choices));
    const cols = backdrop.xs.length - 1;
    row.role = "radiogroup";
    row.ariaLabel = `${size} like (${Math.floor(group.squares[0] / cols)}, ${group.squares[0] % cols})`;
    row.dataset.square = String(group.squares[0]);
    row.onchange = () => {
      group.symbol = radios.find((radio) => radio.checked)?.value ?? "?";
      for (const square of group.squares) this.given.set(square, group.symbol);
      this.draw();
    };
    row.onkeydown = ({ key, ctrlKey, metaKey }) => {
      const typed = radios.find(({ value }) => value === key.toUpperCase());
      if (!typed || ctrlKey || metaKey) return;
      typed.click();
      (row.nextElementSibling?.querySelector("input") ?? this.done).focus();
    };
    for (const kind of ["pointerenter", "focusin"]) {
      row.addEventListener(kind, () => {
        this.chosen = group;
        this.draw();
      });
    }
    return row;
  }

  draw() {
    const [left, top, right, bottom] = this.box;
    /** @type {(from: number, to: number, field: HTMLInputElement) => number[]} */
    const even = (from, to, field) => {
      const parts = field.checkValidity() ? field.valueAsNumber : 1;
      return Array.from({ length: parts + 1 }, (_, at) => from + ((to - from) * at) / parts);
    };
    const { xs, ys } = this.isStale
      ? { xs: even(left, right, this.cols.input), ys: even(top, bottom, this.rows.input) }
      : this.found.backdrop;
    const strokes = [...xs.map((x) => `M${x} ${ys[0]}V${ys.at(-1)}`), ...ys.map((y) => `M${xs[0]} ${y}H${xs.at(-1)}`)];
    this.lines.setAttribute("d", strokes.join(""));
    this.corners[0].setAttribute("d", `M${left} ${top}h0.01`);
    this.corners[1].setAttribute("d", `M${right} ${bottom}h0.01`);
    this.labels.replaceChildren();
    this.done.disabled = this.unnamed.inert = this.named.inert = this.isStale;
    if (this.isStale) return;
    for (const group of this.found.groups) {
      const kind = group === this.chosen ? "chosen" : group.symbol === "?" ? "unnamed" : "";
      for (const square of kind ? group.squares : []) {
        this.labels.append(svg("rect", { class: kind, ...placeOf(this.found.backdrop, square) }));
      }
    }
    const unnamed = this.found.groups.filter(({ symbol }) => symbol === "?").length;
    const advice = unnamed > MOST_LISTED / 2 ? "With so many, check that the grid fits." : "Click a name, or type it.";
    const message = unnamed ? `${count(unnamed, "group")} to name. ${advice}` : "Every group has a name.";
    if (this.status.textContent !== message) this.status.textContent = message;
  }

  currentLines() {
    const [cols, symbols] = [this.found.backdrop.xs.length - 1, /** @type {string[]} */ ([])];
    for (const { squares, symbol } of this.found.groups) for (const square of squares) symbols[square] = symbol;
    return symbols.join("").match(new RegExp(`.{${cols}}`, "g")) ?? [];
  }
}

/**
 * Let the user place the grid and name the groups. Return null if they cancel.
 * @type {(blob: Blob) => Promise<(Pick<Draft, "lines" | "mines" | "cut"> & { backdrop: Backdrop }) | null>}
 */
export async function nameSquares(blob) {
  const form = new GridDialog(blob, await api.get("groups", {}, blob));
  const { dialog } = form;
  document.body.append(dialog);
  dialog.showModal();
  if (form.zoom.checked) form.unnamed.querySelector("input")?.focus();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  URL.revokeObjectURL(form.url);
  return dialog.returnValue === "done" ? { ...form.found, lines: form.currentLines() } : null;
}
