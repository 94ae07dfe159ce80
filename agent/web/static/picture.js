// Shows the picture that a board was read from. The odds and the squares that could not be read are drawn over it.

import { highlight, riskLook } from "./board.js";
import { $, button, count, element, on } from "./dom.js";
import { editBoard } from "./editor.js";
import * as game from "./game.js";

/** @import { Events } from "./dom.js" */
/** @import { Backdrop, Odds, Square } from "./replies.js" */

const MARGIN = 0.6; // The width of the picture that is shown around the board, in squares.

/** @type {Map<string, Picture>} The picture of each of the tab's boards that has one. */
const byBoard = new Map();
/** @type {Picture | null} */
let draftPicture = null;
/** @type {Picture | null} */
let shown = null;
/** @type {Events["draft"]} */
let draft = null;
/** @type {Odds | null} */
let odds = null;
let boardBeforeEditing = "";

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

class Picture {
  isHidden = false;
  caption = element("span");

  /**
   * @param {Blob} blob
   * @param {Backdrop} backdrop
   */
  constructor(blob, { width, height, xs, ys }) {
    this.xs = xs;
    this.ys = ys;
    this.rows = ys.length - 1;
    this.cols = xs.length - 1;
    const [boardWidth, boardHeight] = [xs[this.cols] - xs[0], ys[this.rows] - ys[0]];
    const squareSize = boardWidth / this.cols;
    const margin = MARGIN * squareSize;
    const viewBox = `${xs[0] - margin} ${ys[0] - margin} ${boardWidth + 2 * margin} ${boardHeight + 2 * margin}`;
    this.marks = svg("g", { "font-size": 0.45 * squareSize, "stroke-width": squareSize / 11 });
    this.pointer = svg("g", { "stroke-width": squareSize / 9 });
    const image = svg("image", { href: URL.createObjectURL(blob), width, height });
    this.view = svg("svg", { viewBox, role: "img", "aria-label": "Your picture" }, image, this.marks, this.pointer);
    this.view.onpointermove = (event) => this.hover(this.squareAt(event));
    this.view.onpointerleave = () => this.hover(null);
    const hide = button("Hide", () => this.toggle());
    this.figure = element("figure", "picture", this.view, element("figcaption", "muted", this.caption, hide));
  }

  toggle() {
    this.isHidden = !this.isHidden;
    draw();
  }

  /** @param {PointerEvent} event */
  squareAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.view.getScreenCTM()?.inverse());
    const [row, col] = [this.ys.findIndex((line) => line > y) - 1, this.xs.findIndex((line) => line > x) - 1];
    return row < 0 || col < 0 ? null : row * this.cols + col;
  }

  /** @param {Square | null} square */
  hover(square) {
    highlight(square === null ? [] : [square]);
    this.pointAt(square);
  }

  /** @param {Square | null} square */
  pointAt(square) {
    this.pointer.replaceChildren(...(square === null ? [] : [this.mark(square, "pointed")]));
  }

  /**
   * @param {Square} square
   * @param {"risk" | "wrong" | "doubt" | "best" | "pointed"} kind
   */
  mark(square, kind, { colour = "none", text = "" } = {}) {
    const [row, col] = [Math.floor(square / this.cols), square % this.cols];
    const [x, y] = [this.xs[col], this.ys[row]];
    const [width, height] = [this.xs[col + 1] - x, this.ys[row + 1] - y];
    const label = svg("text", { x: x + width / 2, y: y + height / 2 }, text);
    const box = svg("rect", { x, y, width, height, fill: colour });
    return svg("g", { class: `over-${kind}`, "data-square": square }, box, label);
  }

  /** @param {string} symbols */
  draw(symbols) {
    const unread = [...symbols.matchAll(/\?/g)].map(({ index }) => index);
    this.marks.replaceChildren();
    for (const [key, risk] of Object.entries(odds?.risks ?? {})) {
      const square = Number(key);
      if (symbols[square] === "H") this.marks.append(this.mark(square, "risk", riskLook(risk))); // Flags stay visible.
    }
    for (const square of odds?.wrong ?? []) this.marks.append(this.mark(square, "wrong", { text: "✕" }));
    for (const square of unread) this.marks.append(this.mark(square, "doubt"));
    if (odds?.best != null) this.marks.append(this.mark(odds.best, "best"));
    const remedy = draft ? "Fill in each ? on the board." : "Press Edit position to fill in each ?.";
    const warning = `${count(unread.length, "square")} could not be read. ${remedy}`;
    this.caption.textContent = unread.length ? warning : "Your picture";
  }
}

/** Return the picture of the draft or of the game, if there is one and it still has the board's size. */
function currentPicture() {
  const picture = draft ? draftPicture : byBoard.get(game.state.sheet);
  const { rows, cols } = draft ?? game.state;
  return picture?.rows === rows && picture.cols === cols ? picture : null;
}

function draw() {
  const picture = currentPicture()?.isHidden ? null : currentPicture();
  if (picture !== shown) $("beside").replaceChildren(...(picture ? [picture.figure] : []));
  shown = picture;
  shown?.draw(draft ? draft.symbols : game.state.board);
}

game.extraButtons.push(() => {
  const picture = currentPicture();
  return picture && ["Picture", () => picture.toggle()];
});

on("opened", async ({ blob, backdrop, isDraft }) => {
  const picture = backdrop ? new Picture(blob, backdrop) : null;
  if (isDraft) draftPicture = picture;
  else if (picture) byBoard.set(game.state.sheet, picture);
  draw();
  if (!picture || isDraft) return;
  await (game.state.board.includes("?") ? editBoard("position") : game.switchOdds(true));
});

// The editor starts with the picture of the game. If the user then uses the draft, the new board keeps the picture.
on("draft", (next) => {
  if (next && !draft) [draftPicture, boardBeforeEditing] = [currentPicture(), game.state.sheet];
  if (!next && draftPicture && game.state.sheet !== boardBeforeEditing) byBoard.set(game.state.sheet, draftPicture);
  draft = next;
  draw();
});

on("state", draw);
on("point", (square) => shown?.pointAt(square));
on("odds", (next) => {
  odds = next;
  draw();
});
