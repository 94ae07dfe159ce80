// Shows the picture that a board was read from. The odds and the squares that could not be read are drawn over it.

import { highlight, riskLook } from "./board.js";
import { $, button, count, element, isEditing, isGameOnShow, on, showError, svg } from "./dom.js";
import * as editor from "./editor.js";
import * as game from "./game.js";
import { nameSquares, pixelAt, placeOf } from "./picture-grid.js";

/** @import { Events } from "./dom.js" */
/** @import { Backdrop, Odds, Square } from "./replies.js" */

const ASK = "Name the squares";
const NO_BOARD = "no Minesweeper board was found"; // This is in the refusal of a picture that could be opened.
const MARGIN = 0.6; // The width of the picture that is shown around the board, in squares.

/** @type {Map<string, Picture>} The pictures, by the id of a board or by the source of a draft. */
const pictures = new Map();
/** @type {Picture | null} */
let shown = null;
/** @type {Events["draft"]} */
let draft = null;
/** @type {(Odds & { usual?: number }) | null} */
let odds = null;
let boardBeforeEditing = "";

class Picture {
  isHidden = false;
  caption = element("span");

  /**
   * @param {Blob} blob
   * @param {string} name
   * @param {Backdrop} backdrop
   */
  constructor(blob, name, backdrop) {
    const { width, height, xs, ys } = backdrop;
    this.backdrop = backdrop;
    this.rows = ys.length - 1;
    this.cols = xs.length - 1;
    const [boardWidth, boardHeight] = [xs[this.cols] - xs[0], ys[this.rows] - ys[0]];
    const squareSize = boardWidth / this.cols;
    const margin = MARGIN * squareSize;
    const box = {
      x: xs[0] - margin,
      y: ys[0] - margin,
      width: boardWidth + 2 * margin,
      height: boardHeight + 2 * margin,
    };
    const viewBox = Object.values(box).join(" ");
    this.marks = svg("g", { "font-size": 0.45 * squareSize, "stroke-width": squareSize / 11 });
    this.pointer = svg("g", { "stroke-width": squareSize / 9 });
    const image = svg("image", { href: URL.createObjectURL(blob), width, height });
    const cropped = svg("svg", { ...box, viewBox }, image); // The outer one would fill its spare room with the desktop.
    this.view = svg("svg", { viewBox, role: "img", "aria-label": "Your picture" }, cropped, this.marks, this.pointer);
    this.view.onpointermove = (event) => this.hover(this.squareAt(event));
    this.view.onpointerleave = () => this.hover(null);
    const hide = button("Hide", () => this.toggle());
    const ask = button(ASK, () => askUser(blob, name, this));
    this.figure = element("figure", "picture", this.view, element("figcaption", "muted", this.caption, ask, hide));
  }

  toggle() {
    this.isHidden = !this.isHidden;
    draw();
  }

  /** @param {PointerEvent} event */
  squareAt(event) {
    const [{ x, y }, { xs, ys }] = [pixelAt(this.view, event), this.backdrop];
    const [row, col] = [ys.findIndex((line) => line > y) - 1, xs.findIndex((line) => line > x) - 1];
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
    const { x, y, width, height } = placeOf(this.backdrop, square);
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
      const look = risk === odds?.usual ? { text: riskLook(risk).text, colour: "#fff8" } : riskLook(risk);
      if (symbols[square] === "H") this.marks.append(this.mark(square, "risk", look)); // Flags stay visible.
    }
    for (const square of odds?.wrong ?? []) this.marks.append(this.mark(square, "wrong", { text: "✕" }));
    for (const square of unread) this.marks.append(this.mark(square, "doubt"));
    if (odds?.best != null) this.marks.append(this.mark(odds.best, "best"));
    this.caption.textContent = unread.length ? `${count(unread.length, "square")} could not be read.` : "Your picture";
  }
}

/** Return the picture of the draft or of the game, if there is one and it still has the board's size. */
function currentPicture() {
  const picture = pictures.get(draft ? (draft.source ?? "") : game.state?.sheet);
  if (!picture) return null;
  const { rows, cols } = draft ?? game.state;
  return picture.rows === rows && picture.cols === cols ? picture : null;
}

function draw() {
  const isWanted = (isGameOnShow() || isEditing()) && !currentPicture()?.isHidden;
  const picture = isWanted ? currentPicture() : null;
  if (picture !== shown) $("beside").replaceChildren(...(picture ? [picture.figure] : []));
  shown = picture;
  shown?.draw(draft ? draft.symbols : game.state.board);
}

/**
 * Let the user place the grid and name the squares, and open the result in the editor.
 * `known` is the picture on show. If its board keeps its size, it keeps its total and its cut edges too.
 * @type {(blob: Blob, name: string, known?: Picture) => Promise<void>}
 */
async function askUser(blob, name, known) {
  const answer = await nameSquares(blob).catch(showError);
  if (!answer) return;
  const picture = new Picture(blob, name, answer.backdrop);
  const isSame = known?.rows === picture.rows && known.cols === picture.cols;
  const { mines, cut } = isSame ? (draft ? editor.currentDraft() : game.state) : answer;
  const source = crypto.getRandomValues(new Uint32Array(2)).join("-");
  pictures.set(source, picture);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  editor.open({ kind: "position", name, comment: "", lines: answer.lines, mines, cut, start: null, source });
}

game.extraButtons.push(() => {
  const picture = currentPicture();
  return picture && ["Picture", () => picture.toggle()];
});

on("opened", async ({ blob, name, backdrop, isDraft, source }) => {
  if (!backdrop) return;
  const picture = new Picture(blob, name, backdrop);
  pictures.set(source, picture);
  draw();
  // The Open dialog waits for this listener, so the question must not be waited for here.
  if ((draft?.symbols ?? game.state.board).includes("?")) setTimeout(() => askUser(blob, name, picture));
  else if (!isDraft) await game.switchOdds(true);
});

on("refused", ({ blob, name, note }) => {
  if (note.textContent?.includes(NO_BOARD))
    note.append(
      " ",
      button(ASK, () => askUser(blob, name)),
    );
});

// If the user uses a draft that has a picture, the new board keeps the picture.
on("draft", (next) => {
  const picture = draft && currentPicture();
  if (!draft) boardBeforeEditing = game.state?.sheet;
  if (!next && picture && game.state.sheet !== boardBeforeEditing) pictures.set(game.state.sheet, picture);
  draft = next;
  draw();
});

on("screen", draw);
on("state", draw);
on("point", (square) => shown?.pointAt(square));
on("odds", (next) => {
  odds = next;
  draw();
});
