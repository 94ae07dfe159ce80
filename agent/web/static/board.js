// The grid of squares: how each square looks, and what the user does to it with the mouse or the keys.

import { $, element, emit, hasTouch, svg } from "./dom.js";

/** @import { Odds, Square } from "./replies.js" */

/**
 * @typedef {object} Look
 * @property {string} classes The CSS classes.
 * @property {string} label What a screen reader says, and what the legend shows.
 * @property {string} [legend] The words for the legend, if several looks share one entry.
 * @property {string} [text] The symbol in the middle.
 * @property {string} [tag] The small symbol in the corner.
 * @property {string} [colour] The background.
 */

/** @typedef {[keyof typeof MARKS | Look, Iterable<Square>]} Mark A look that is laid over some squares. */

/**
 * @typedef {object} Handlers
 * @property {(square: Square) => unknown} [primary] Takes a left click, Space or Enter.
 * @property {(square: Square) => unknown} [secondary] Takes a right click.
 * @property {(square: Square) => unknown} [chord] Takes a middle click.
 * @property {(key: string, square: Square) => boolean} [key] Takes any other key, and returns true if it used it.
 */

/** Each row holds a chance of a mine, and the red, green and blue for that chance. */
const HEAT = [
  [0, 255, 247, 214],
  [0.25, 253, 208, 122],
  [0.5, 247, 150, 84],
  [1, 226, 92, 80],
];

/** @type {Record<string, Look>} */
const SYMBOL_LOOKS = {
  H: { classes: "hidden", label: "hidden" },
  F: { classes: "hidden flag", label: "flag" },
  M: { classes: "hidden flag", tag: "M", label: "flagged mine" },
  m: { classes: "hidden bomb", label: "mine" },
  "~": { classes: "blank", text: "✓", label: "safe, with no number" },
  "?": { classes: "hidden doubt", text: "?", label: "could not be read" },
  X: { classes: "wrong bomb", label: "the mine that was hit" },
  x: { classes: "wrong", text: "✕", label: "wrong flag" },
};
for (let n = 0; n <= 8; n++) SYMBOL_LOOKS[n] = { classes: `n${n}`, text: n ? String(n) : "", label: String(n) };

const MARKS = {
  usedA: { classes: "used-a", tag: "A", label: "number A" },
  usedB: { classes: "used-b", tag: "B", label: "number B" },
  used: { classes: "used-a", label: "number used" },
  a: { classes: "set-a", tag: "a", label: "A's set" },
  b: { classes: "set-b", tag: "b", label: "B's set" },
  both: { classes: "set-ab", tag: "ab", label: "overlap" },
  reasoned: { classes: "set-a", tag: "•", label: "squares reasoned about" },
  asserted: { classes: "set-ab", tag: "g", label: "group" },
  reveal: { classes: "safe", label: "safe" },
  flag: { classes: "mine", label: "mine" },
  guess: { classes: "guess", label: "guess" },
  best: { classes: "risk best", label: "best move" },
  dead: { classes: "risk dead", text: "20", colour: heat(0.2), label: "tells nothing new" },
  fifty: { classes: "fifty", label: "50/50" },
  clicked: { classes: "clicked", label: "your move" },
  asked: { classes: "clicked", label: "the square you chose" },
  hit: { classes: "conflict", label: "wrong move" },
  conflict: { classes: "conflict", label: "in conflict" },
  wrongFlag: { classes: "conflict", label: "wrong flag" },
  unprovenFlag: { classes: "unproven", label: "unproven flag" },
};

export const ODDS_LEGEND = [
  { ...riskLook(0), label: "safe" },
  { ...riskLook(0.2), label: "% chance of a mine" },
  { ...riskLook(1), label: "mine" },
];

/** @param {string} symbol */
export const symbolLook = (symbol) => SYMBOL_LOOKS[symbol];

/** @param {number} risk */
function heat(risk) {
  if (risk === 0) return "#9fd4f5";
  const at = HEAT.findIndex(([stop]) => risk <= stop);
  const [[low, ...from], [high, ...to]] = [HEAT[at - 1], HEAT[at]];
  const share = (risk - low) / (high - low);
  return `rgb(${from.map((value, i) => Math.round(value + (to[i] - value) * share))})`;
}

/** @type {(risk: number, isEstimate?: boolean) => Look} */
export function riskLook(risk, isEstimate = false) {
  const look = { classes: "hidden risk", colour: heat(risk) };
  if (risk === 0) return { ...look, text: "S", label: "certainly safe" };
  if (risk === 1) return { ...look, text: "M", label: "certainly a mine" };
  const figure = Math.min(Math.max(Math.round(risk * 100), 1), 99);
  const label = `${isEstimate ? "about " : ""}${(risk * 100).toFixed(1)}% chance of a mine`;
  return { ...look, text: `${isEstimate ? "~" : ""}${figure}`, label };
}

/**
 * Return a square's look with its chance of a mine. A flag that is not proven has a chance too.
 * The many squares with the `usual` chance get no colour, so that the others stand out.
 * @type {(look: Look, square: Square, odds?: (Odds & { usual?: number }) | null) => Look}
 */
export function withOdds(look, square, odds) {
  if (odds?.risks[square] === undefined) return look;
  const risky = riskLook(odds.risks[square], odds.estimated);
  if (!look.classes.includes("flag")) {
    return odds.risks[square] === odds.usual ? { ...risky, classes: "hidden usual", colour: "" } : risky;
  }
  return { ...risky, classes: "hidden risk flag", text: "", tag: risky.text, label: `flag, ${risky.label}` };
}

/** @type {(look: Look, mark?: Look) => Look} */
export function withMark(look, mark) {
  if (!mark) return look;
  return {
    classes: `${look.classes} ${mark.classes}`,
    text: look.label === "0" ? "0" : look.text, // A coloured square with no text would look hidden.
    tag: mark.tag ?? look.tag,
    colour: mark.classes.includes("set-") ? "" : look.colour,
    label: `${look.label}, ${mark.label}`,
  };
}

/**
 * Return the combined mark of each marked square, and a legend of the marks that are in use.
 * @param {Mark[]} marks
 */
export function combineMarks(marks) {
  /** @type {Map<Square, Look>} */
  const bySquare = new Map();
  /** @type {Map<string, Look>} */
  const legend = new Map();
  for (const [kind, squares] of marks) {
    /** @type {Look} */
    const mark = typeof kind === "string" ? MARKS[kind] : kind;
    const label = mark.legend ?? mark.label;
    for (const square of squares) {
      const earlier = bySquare.get(square);
      bySquare.set(square, earlier ? withMark(earlier, mark) : mark);
      if (!legend.has(label)) legend.set(label, { ...mark, label });
    }
  }
  return { bySquare, legend: [...legend.values()] };
}

/** @type {Record<string, [down: number, across: number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SMALLEST_PIXELS = hasTouch ? 32 : 18;
const LARGEST_PIXELS = 68;
const AXIS_PIXELS = 20; // The room that the numbers of the rows and the columns take.

const grid = $("board");
/** This lies over the squares, and one unit in it is one square. */
export const layer = svg("svg", { class: "layer", "aria-hidden": "true" });
let rows = 0;
let cols = 0;
let cursor = 0;
/** @type {HTMLElement[]} */
let cells = [];
/** @type {string[]} What each cell shows now, so that only changes are redrawn. */
let drawn = [];
/** @type {Square[]} */
let highlighted = [];
/** @type {Square[]} These squares are kept in view when the board changes its size. */
let inView = [];
/** @type {Handlers} */
let handlers = {};

/** @type {(row: number, col: number) => Square[]} Return the square in a list, which is empty off the board. */
export const at = (row, col) => (row >= 0 && col >= 0 && row < rows && col < cols ? [row * cols + col] : []);
/** @param {Square} square */
export const rowAndCol = (square) => ({ row: Math.floor(square / cols), col: square % cols });
/** @param {Square} square */
export const place = (square) => `(${Math.floor(square / cols)}, ${square % cols})`;

/** @param {Square} square */
export function around(square) {
  const { row, col } = rowAndCol(square);
  const near = [-1, 0, 1].flatMap((down) => [-1, 0, 1].flatMap((across) => at(row + down, col + across)));
  return near.filter((other) => other !== square);
}

/**
 * Give the grid a size. Do this before anything is said about a square of another board.
 * @param {{ rows: number, cols: number }} size
 */
export function resize(size) {
  if (size.rows === rows && size.cols === cols) return;
  ({ rows, cols } = size);
  [cells, drawn, highlighted, inView, cursor] = [[], [], [], [], 0];
  const axis = element("div", "axis", element("span", "tick"));
  for (let col = 0; col < cols; col++) axis.append(element("span", "tick", String(col)));
  axis.ariaHidden = "true";
  const lines = element("div", "squares", axis, layer);
  lines.role = "rowgroup";
  layer.setAttribute("viewBox", `0 0 ${cols} ${rows}`);
  for (let row = 0; row < rows; row++) {
    const tick = Object.assign(element("span", "tick", String(row)), { ariaHidden: "true" });
    const line = lines.appendChild(element("div", "", tick));
    line.role = "row";
    for (let col = 0; col < cols; col++) {
      const cell = line.appendChild(element("div"));
      cell.role = "gridcell";
      cell.id = `s${cells.length}`;
      cells.push(cell);
    }
  }
  grid.replaceChildren(lines);
  grid.removeAttribute("aria-activedescendant");
  grid.style.setProperty("--cols", String(cols));
  grid.style.setProperty("--rows", String(rows));
  $("frame").classList.toggle("wide", cols > 1.3 * rows);
  grid.classList.toggle("large", cells.length > 2000);
  fit();
}

function fit() {
  const room = Math.min((grid.offsetWidth - AXIS_PIXELS - 12) / cols, (grid.offsetHeight - AXIS_PIXELS - 10) / rows);
  grid.style.setProperty("--size", `${Math.max(SMALLEST_PIXELS, Math.min(LARGEST_PIXELS, Math.floor(room)))}px`);
  scrollTo(inView);
}

/** @type {(lookOf: (square: Square) => Look, newHandlers: Handlers) => void} */
export function draw(lookOf, newHandlers) {
  handlers = newHandlers;
  cells.forEach((cell, square) => {
    const look = lookOf(square);
    const signature = `${look.classes}|${look.text}|${look.tag}|${look.colour}|${look.label}`;
    if (drawn[square] === signature) return;
    drawn[square] = signature;
    paint(cell, look);
    cell.ariaLabel = `${place(square)} ${look.label}`;
    if (square === cursor) cell.classList.add("cursor");
  });
  for (const square of highlighted) cells[square]?.classList.add("lit");
}

/** @type {(cell: HTMLElement, look: Look) => HTMLElement} */
export function paint(cell, { classes, text = "", tag, colour = "" }) {
  cell.className = `cell ${classes}`;
  cell.textContent = text;
  if (colour || cell.style.backgroundColor) cell.style.backgroundColor = colour;
  if (tag) cell.dataset.tag = tag;
  else delete cell.dataset.tag;
  return cell;
}

/** @param {Square[]} squares */
export function highlight(squares, scroll = true) {
  for (const square of highlighted) cells[square]?.classList.remove("lit");
  highlighted = squares;
  for (const square of highlighted) cells[square]?.classList.add("lit");
  if (scroll) scrollTo(highlighted[0]);
}

/** @type {(node: HTMLElement, squares: Square[]) => void} */
export function highlightOnHover(node, squares) {
  node.onmouseenter = () => highlight(squares);
  node.onmouseleave = () => highlight([]);
}

/** @param {Square[]} squares */
export function flash(squares) {
  for (const square of squares) cells[square].animate({ filter: ["brightness(.7)", "none"] }, 600);
}

/**
 * Scroll the board until a square, or a group of squares, is in view. The page itself does not scroll.
 * @param {Square | Square[] | null | undefined} squares
 */
export function scrollTo(squares) {
  inView = [squares ?? []].flat().filter((square) => square in cells);
  if (!inView.length) return;
  const frame = grid.getBoundingClientRect();
  const boxes = inView.slice(0, 100).map((square) => cells[square].getBoundingClientRect());
  grid.scrollTop += distance(boxes, frame, "top", "bottom");
  grid.scrollLeft += distance(boxes, frame, "left", "right");
}

/**
 * Return how far to scroll to centre some boxes in the frame, or only the first if they do not all fit.
 * @type {(boxes: DOMRect[], frame: DOMRect, near: "top" | "left", far: "bottom" | "right") => number}
 */
function distance(boxes, frame, near, far) {
  const [from, to] = [Math.min(...boxes.map((box) => box[near])), Math.max(...boxes.map((box) => box[far]))];
  const [start, end] = [frame[near] + AXIS_PIXELS, frame[far]];
  const margin = Math.max(0, Math.min(2 * boxes[0].width, (end - start - (to - from)) / 2));
  if (from >= start + margin && to <= end - margin) return 0;
  if (to - from > end - start && boxes.length > 1) return distance(boxes.slice(0, 1), frame, near, far);
  return (from + to - start - end) / 2;
}

/** @param {Square} square */
function moveCursor(square) {
  cells[cursor].classList.remove("cursor");
  [cursor, inView] = [square, []];
  cells[cursor].classList.add("cursor");
  grid.setAttribute("aria-activedescendant", cells[cursor].id);
}

/** @param {Event} event */
function squareOf({ target }) {
  return target instanceof Element && target.role === "gridcell" ? Number(target.id.slice(1)) : null;
}

/** @type {(event: MouseEvent, handler: Handlers["primary"]) => void} */
function handleClick(event, handler) {
  const square = squareOf(event);
  if (square === null) return;
  event.preventDefault();
  moveCursor(square);
  handler?.(square);
}

grid.onclick = (event) => handleClick(event, handlers.primary);
grid.oncontextmenu = (event) => handleClick(event, handlers.secondary);
grid.onauxclick = (event) => handleClick(event, event.button === 1 ? handlers.chord : undefined);
// On Linux a middle click also pastes the text that was last selected, and the page would open it as a board.
grid.onmouseup = (event) => {
  if (event.button === 1) event.preventDefault();
};
grid.onmouseover = (event) => emit("point", squareOf(event));
grid.onmouseleave = () => emit("point", null);

grid.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in ARROWS) {
    const [down, across] = ARROWS[event.key];
    const { row, col } = rowAndCol(cursor);
    moveCursor(at(row + down, col + across)[0] ?? cursor);
    scrollTo(cursor);
    emit("point", cursor);
  } else if (event.key === " " || event.key === "Enter") {
    handlers.primary?.(cursor);
  } else if (!handlers.key?.(event.key.toLowerCase(), cursor)) {
    return;
  }
  event.preventDefault();
};

new ResizeObserver(() => cols && fit()).observe(grid);
