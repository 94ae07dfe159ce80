// The grid: draws looks, and reports clicks, keys and pointing by square id.

import { $, element } from "./dom.js";
import { emit } from "./dom.js";

// How a square looks: by its .mine symbol, then under odds, then under marks.

const HEAT = [
  [0, 255, 247, 214],
  [0.25, 253, 208, 122],
  [0.5, 247, 150, 84],
  [1, 226, 92, 80],
];

const PLAIN = {
  H: { classes: "hidden", label: "hidden" },
  F: { classes: "hidden flag", text: "⚑", label: "flag" },
  M: { classes: "hidden flag", text: "⚑", tag: "✹", label: "flagged mine" },
  m: { classes: "hidden", text: "✹", label: "mine" },
  "~": { classes: "blank", text: "✓", label: "safe, with no number" },
  "?": { classes: "hidden doubt", text: "?", label: "in doubt" },
  X: { classes: "wrong", text: "✹", label: "the mine that was hit" },
  x: { classes: "wrong", text: "✕", label: "wrong flag" },
};
for (let n = 0; n <= 8; n++) PLAIN[n] = { classes: `n${n}`, text: n ? String(n) : "", label: String(n) };

export const plain = (symbol) => PLAIN[symbol];

function heat(risk) {
  if (risk === 0) return "#9fd4f5";
  const at = HEAT.findIndex(([stop]) => risk <= stop);
  const [[low, ...from], [high, ...to]] = [HEAT[at - 1], HEAT[at]];
  const share = (risk - low) / (high - low);
  return `rgb(${from.map((value, i) => Math.round(value + (to[i] - value) * share))})`;
}

export function riskLook(risk, estimated = false) {
  const figure = Math.min(Math.max(Math.round(risk * 100), 1), 99);
  const text = { 0: "S", 1: "M" }[risk] ?? `${estimated ? "~" : ""}${figure}`;
  const label =
    { 0: "certainly safe", 1: "certainly a mine" }[risk] ??
    `${estimated ? "about " : ""}${(risk * 100).toFixed(1)}% mine`;
  return { classes: "hidden risk", text, colour: heat(risk), label };
}

// A flag that the numbers do not prove has odds too.
export function withOdds(look, square, odds) {
  if (odds?.risks[square] === undefined) return look;
  const risky = riskLook(odds.risks[square], odds.estimated);
  if (!look.classes.includes("flag")) return risky;
  return { ...risky, classes: "hidden risk flag", text: "⚑", tag: risky.text, label: `flag, ${risky.label}` };
}

export function marked(look, mark) {
  if (!mark) return look;
  return {
    classes: `${look.classes} ${mark.classes}`,
    text: look.label === "0" ? "0" : look.text, // tinted, it would pass for hidden
    tag: mark.tag ?? look.tag,
    colour: mark.classes.includes("set-") ? "" : look.colour,
    label: `${look.label}, ${mark.label}`,
  };
}

const MARKS = {
  usedA: { classes: "used-a", tag: "A", label: "number A" },
  usedB: { classes: "used-b", tag: "B", label: "number B" },
  used: { classes: "used-a", label: "number used" },
  a: { classes: "set-a", tag: "a", label: "A's set" },
  b: { classes: "set-b", tag: "b", label: "B's set" },
  both: { classes: "set-ab", tag: "ab", label: "overlap" },
  reasoned: { classes: "set-a", tag: "•", label: "their unknowns" },
  claimed: { classes: "set-a", tag: "•", label: "this step" },
  asserted: { classes: "set-ab", tag: "g", label: "group" },
  given: { classes: "set-ab", tag: "○", label: "from before" },
  supposedMine: { classes: "set-b", tag: "M?", label: "supposed a mine" },
  supposedSafe: { classes: "set-b", tag: "S?", label: "supposed safe" },
  reveal: { classes: "safe", label: "safe" },
  flag: { classes: "mine", label: "mine" },
  guess: { classes: "guess", label: "guess" },
  best: { classes: "risk best", label: "best move" },
  dead: { classes: "risk dead", text: "20", colour: heat(0.2), label: "dead" },
  fifty: { classes: "fifty", label: "50/50" },
  clicked: { classes: "clicked", label: "your move" },
  hit: { classes: "conflict", label: "wrong move" },
  conflict: { classes: "conflict", label: "in conflict" },
  wrongFlag: { classes: "conflict", label: "wrong flag" },
  unprovenFlag: { classes: "unproven", label: "unproven flag" },
};

// From pairs of a kind and its squares. A kind is a name above, or a mark of the caller's own.
export function marksOf(pairs) {
  const marks = new Map();
  const legend = new Map();
  for (const [kind, squares] of pairs) {
    const mark = MARKS[kind] ?? kind;
    for (const square of squares) {
      marks.set(square, marks.has(square) ? marked(marks.get(square), mark) : mark);
      if (!legend.has(mark.legend ?? mark.label)) legend.set(mark.legend ?? mark.label, mark);
    }
  }
  return { marks, legend: [...legend].map(([label, mark]) => ({ ...mark, label })) };
}

export const ODDS_LEGEND = [
  { ...riskLook(0), label: "safe" },
  { ...riskLook(0.2), label: "% chance of a mine" },
  { ...riskLook(1), label: "mine" },
];

const node = $("board");
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SMALLEST = 22;
const LARGEST = 72;

let rows = 0;
let cols = 0;
let cells = [];
let drawn = [];
let cursor = 0;
let lit = [];

// Set by whoever owns the board: primary, secondary and chord take a square; key, a key too.
export const handlers = {};
export const idOf = (row, col) => (row >= 0 && col >= 0 && row < rows && col < cols ? row * cols + col : undefined);
export const place = (square) => `(${Math.floor(square / cols)}, ${square % cols})`;

export function around(square) {
  const [row, col] = [Math.floor(square / cols), square % cols];
  const near = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((across) => idOf(row + down, col + across)));
  return near.filter((other) => other !== undefined && other !== square);
}

function build() {
  const tick = (text) => element("span", "tick", text);
  const axis = element("div", "axis", tick(""));
  for (let col = 0; col < cols; col++) axis.append(tick(col));
  axis.ariaHidden = "true";
  const all = document.createDocumentFragment();
  all.append(axis);
  cells = [];
  for (let row = 0; row < rows; row++) {
    const line = element("div", "", tick(row));
    line.role = "row";
    for (let col = 0; col < cols; col++) {
      const cell = line.appendChild(element("div"));
      cell.role = "gridcell";
      cell.id = `s${cells.length}`;
      cells.push(cell);
    }
    all.append(line);
  }
  drawn = [];
  lit = [];
  cursor = 0;
  node.replaceChildren(all);
  node.style.setProperty("--cols", cols);
  node.classList.toggle("large", cells.length > 2000);
  fit();
}

function fit() {
  const room = Math.min((node.offsetWidth - 44) / cols, (node.offsetHeight - 30) / rows);
  node.style.setProperty("--size", `${Math.max(SMALLEST, Math.min(LARGEST, Math.floor(room)))}px`);
}

// `lookOf` gives a square's { classes, text, tag, colour, label }. Only changes are redrawn.
export function draw(size, lookOf) {
  if (size.rows !== rows || size.cols !== cols) {
    ({ rows, cols } = size);
    build();
  }
  cells.forEach((cell, square) => {
    const look = lookOf(square);
    const signature = `${look.classes}|${look.text}|${look.tag}|${look.colour}|${look.label}`;
    if (drawn[square] === signature) return;
    drawn[square] = signature;
    paint(cell, look);
    cell.ariaLabel = `${place(square)} ${look.label}`;
    if (square === cursor) cell.classList.add("cursor");
  });
  for (const square of lit) cells[square]?.classList.add("lit");
}

export function paint(cell, { classes, text = "", tag, colour = "" }) {
  cell.className = `cell ${classes}`;
  cell.textContent = text;
  if (colour || cell.style.background) cell.style.background = colour;
  if (tag) cell.dataset.tag = tag;
  else delete cell.dataset.tag;
  return cell;
}

export function light(squares, scroll = true) {
  for (const square of lit) cells[square]?.classList.remove("lit");
  lit = squares;
  for (const square of lit) cells[square]?.classList.add("lit");
  if (scroll) bringIntoView(lit[0]);
}

export function flash(squares) {
  for (const square of squares) cells[square].animate({ filter: ["brightness(.7)", "none"] }, 600);
}

// Scrolls the board alone, never the page.
export function bringIntoView(square) {
  if (!cells[square]) return;
  const cell = cells[square].getBoundingClientRect();
  const frame = node.getBoundingClientRect();
  if (cell.top < frame.top + 20 || cell.bottom > frame.bottom) {
    node.scrollTop += cell.top - frame.top - frame.height / 2;
  }
  if (cell.left < frame.left + 26 || cell.right > frame.right) {
    node.scrollLeft += cell.left - frame.left - frame.width / 2;
  }
}

function moveCursor(square) {
  cells[cursor].classList.remove("cursor");
  cursor = square;
  cells[cursor].classList.add("cursor");
  node.setAttribute("aria-activedescendant", cells[cursor].id);
}

function squareOf(event) {
  return event.target.role === "gridcell" ? Number(event.target.id.slice(1)) : null;
}

function onSquare(type, handle) {
  node.addEventListener(type, (event) => {
    const square = squareOf(event);
    if (square === null) return;
    event.preventDefault();
    moveCursor(square);
    handle(square, event);
  });
}

onSquare("click", (square) => handlers.primary(square));
onSquare("contextmenu", (square) => handlers.secondary(square));
onSquare("auxclick", (square, event) => event.button === 1 && handlers.chord(square));
node.addEventListener("mouseover", (event) => emit("point", squareOf(event)));
node.addEventListener("mouseleave", () => emit("point", null));

node.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in ARROWS) {
    const [down, across] = ARROWS[event.key];
    const row = Math.min(Math.max(Math.floor(cursor / cols) + down, 0), rows - 1);
    const col = Math.min(Math.max((cursor % cols) + across, 0), cols - 1);
    moveCursor(row * cols + col);
    bringIntoView(cursor);
    emit("point", cursor);
  } else if (event.key === " " || event.key === "Enter") {
    handlers.primary(cursor);
  } else if (!handlers.key(event.key.toLowerCase(), cursor)) {
    return;
  }
  event.preventDefault();
});

new ResizeObserver(() => cols && fit()).observe(node);
