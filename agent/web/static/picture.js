// The picture that a board was read from, with the advice and the squares in doubt drawn over it.

import { button, count, element } from "./dom.js";
import { riskLook } from "./board.js";
import * as page from "./page.js";

const MARGIN = 0.6; // of a square, shown around the board

const bySheet = new Map();
let edited = null; // the picture of the editor's draft
let draft = null;
let odds = null;
let shown = null;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

class Picture {
  constructor(blob, { width, height, xs, ys }) {
    Object.assign(this, { xs, ys, rows: ys.length - 1, cols: xs.length - 1 });
    this.pitch = (xs.at(-1) - xs[0]) / this.cols;
    const [[left, across], [top, down]] = [xs, ys].map((lines) => {
      const start = lines[0] - MARGIN * this.pitch;
      return [start, lines.at(-1) + MARGIN * this.pitch - start];
    });
    this.marks = shape("g", { "font-size": 0.45 * this.pitch, "stroke-width": this.pitch / 11 });
    this.pointer = shape("g", { "stroke-width": this.pitch / 9 });
    const frame = { viewBox: `${left} ${top} ${across} ${down}`, role: "img", "aria-label": "Your picture" };
    const image = shape("image", { href: URL.createObjectURL(blob), width, height });
    const view = shape("svg", frame, image, this.marks, this.pointer);
    view.onpointermove = (event) => this.follow(this.squareAt(view, event));
    view.onpointerleave = () => this.follow(null);
    this.words = element("span");
    const hide = button("Hide", () => this.toggle());
    this.pane = element("figure", "picture", view, element("figcaption", "muted", this.words, hide));
  }

  toggle() {
    this.isHidden = !this.isHidden;
    draw();
  }

  fits({ rows, cols }) {
    return rows === this.rows && cols === this.cols;
  }

  squareAt(view, { clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(view.getScreenCTM().inverse());
    const [row, col] = [this.ys.findIndex((line) => line > y) - 1, this.xs.findIndex((line) => line > x) - 1];
    return row < 0 || col < 0 ? null : row * this.cols + col;
  }

  follow(square) {
    page.light(square === null ? [] : [square]);
    this.point(square);
  }

  point(square) {
    this.pointer.replaceChildren(...(square === null ? [] : [this.mark(square, "pointed")]));
  }

  mark(square, kind, { colour = "none", text = "" } = {}) {
    const [row, col] = [Math.floor(square / this.cols), square % this.cols];
    const [x, y] = [this.xs[col], this.ys[row]];
    const [width, height] = [this.xs[col + 1] - x, this.ys[row + 1] - y];
    const label = shape("text", { x: x + width / 2, y: y + height / 2 }, text);
    const box = shape("rect", { x, y, width, height, fill: colour });
    return shape("g", { class: `over-${kind}`, "data-square": square }, box, label);
  }

  draw(symbols) {
    const doubt = [...symbols.matchAll(/\?/g)].map(({ index }) => index);
    // A flag stays in view, unless it is wrong.
    const risks = Object.entries(odds?.risks ?? {}).filter(([square]) => symbols[square] === "H");
    const marks = [
      ...risks.map(([square, risk]) => this.mark(Number(square), "risk", riskLook(risk))),
      ...(odds?.wrong ?? []).map((square) => this.mark(square, "wrong", { text: "✕" })),
      ...doubt.map((square) => this.mark(square, "doubt")),
      ...(Number.isInteger(odds?.best) ? [this.mark(odds.best, "best")] : []),
    ];
    this.marks.replaceChildren();
    for (const mark of marks) this.marks.append(mark);
    const mend = draft ? "Put each right on the board." : "Edit position mends that.";
    this.words.textContent = doubt.length ? `${count(doubt.length, "square")} in doubt. ${mend}` : "Your picture";
  }
}

function current() {
  const picture = draft ? edited : bySheet.get(page.state?.sheet);
  return picture?.fits(draft ?? page.state) ? picture : null;
}

function draw() {
  const picture = current()?.isHidden ? null : current();
  if (picture !== shown) page.beside(picture?.pane ?? null);
  shown = picture;
  shown?.draw(draft ? draft.symbols : page.state.board);
}

page.addButton(() => {
  const picture = current();
  return picture ? ["Picture", () => picture.toggle()] : null;
});

page.on("opened", async ({ blob, backdrop, isDraft }) => {
  const picture = backdrop ? new Picture(blob, backdrop) : null;
  if (isDraft) edited = picture;
  else if (picture) bySheet.set(page.state.sheet, picture);
  draw();
  if (!picture || isDraft) return;
  await (page.state.board.includes("?") ? page.edit() : page.setOdds(true));
});

// The editor starts with the tab's picture, and a board that is used takes the editor's with it.
let sheetBefore = null;
page.on("draft", (next) => {
  if (next && !draft) [edited, sheetBefore] = [current(), page.state?.sheet];
  const isUsed = !next && edited && page.state.sheet !== sheetBefore;
  if (isUsed) bySheet.set(page.state.sheet, edited);
  draft = next;
  draw();
});

page.on("state", draw);
page.on("point", (square) => shown?.point(square));
page.on("odds", (next) => {
  odds = next;
  draw();
});
