// Edits a position or a minefield as .mine symbols. The server checks and analyses the draft.

import * as api from "./api.js";
import * as board from "./board.js";
import { $, announce, count, element, prose } from "./dom.js";
import * as game from "./game.js";
import { ODDS_LEGEND, marked, plain, withOdds } from "./looks.js";
import { showCard, showStatus } from "./stage.js";

const MAX_SQUARES = 250_000;
const REVEALED = "0"; // in a minefield the number comes from the mines

// By the key that places each.
const BRUSHES = {
  position: { h: "Hidden", f: "Flag", ...Object.fromEntries([..."012345678"].map((n) => [n, n])) },
  minefield: { m: "Mine", h: "Hidden", r: "Revealed", f: "Flag" },
};
const HELP = {
  position: "Pick what to place and click squares, or type a digit, F or H on one. A right click hides it.",
  minefield: "Pick what to place and click squares, or type M, H, R or F on one. The numbers follow the mines.",
};

let kind, rows, cols, squares, brush, odds, conflict;

const isMine = (symbol) => symbol === "m" || symbol === "M";
const total = () => (kind === "position" ? Number($("edit-mines").value) : squares.filter(isMine).length);

function symbolAt(square) {
  if (kind === "position" || !/\d/.test(squares[square])) return squares[square];
  const [row, col] = [Math.floor(square / cols), square % cols];
  let mines = 0;
  for (let r = Math.max(row - 1, 0); r <= Math.min(row + 1, rows - 1); r++) {
    for (let c = Math.max(col - 1, 0); c <= Math.min(col + 1, cols - 1); c++) mines += isMine(squares[r * cols + c]);
  }
  return String(mines);
}

function text() {
  const symbols = squares.map((_, square) => symbolAt(square)).join("");
  const lines = Array.from({ length: rows }, (_, row) => symbols.slice(row * cols, (row + 1) * cols));
  return [`${cols}x${rows}x${total()}`, ...lines].join("\n");
}

function draw() {
  const blamed = { classes: "conflict", label: "in conflict" };
  board.draw({ rows, cols }, (square) =>
    marked(withOdds(plain(symbolAt(square)), square, odds), conflict.has(square) && blamed));
  showStatus({ name: `Editing a ${kind}`, rows, cols, mines: total() }, "Draft");
  if (kind === "minefield") $("edit-mines").value = total();
  $("edit-reasons").replaceChildren(...(odds?.reasons ?? []).map((why) => element("li", "", ...prose(why))));
  if (!odds) showCard("Draft", "Analyse shows what a player could know. Your game stays as it is until you use this board.");
  else showCard(odds.best === null ? "Odds" : `Best move: ${board.place(odds.best)}`, odds.why, odds.summary, ODDS_LEGEND);
}

function changed() {
  odds = null;
  conflict = new Set();
  announce("");
  draw();
}

function place(key, square) {
  if (!(key in BRUSHES[kind])) return false;
  const was = squares[square];
  const flag = { m: "M", M: "m", F: "H" }[was] ?? "F";
  squares[square] = { h: "H", r: REVEALED, m: isMine(was) ? "H" : "m", f: flag }[key] ?? key;
  changed();
  return true;
}

function pick(key) {
  brush = key;
  for (const button of $("brushes").children) button.ariaPressed = String(button.dataset.key === key);
}

async function begin(wanted) {
  game.switchEngine(false);
  const saved = wanted === "minefield" && (await (await api.getFile("save")).text());
  kind = wanted;
  ({ rows, cols } = game.state);
  squares = [...(saved ? saved.split("\n").slice(1, rows + 1).join("") : game.state.board)];
  game.showBoard(false);
  document.body.classList.add("editing");
  Object.assign(board.handlers, {
    primary: (square) => place(brush, square),
    secondary: (square) => place("h", square),
    chord() {},
    key: place,
  });
  $("brushes").replaceChildren(...Object.entries(BRUSHES[kind]).map(([key, name]) => {
    const button = element("button", "", name);
    button.dataset.key = key;
    button.onclick = () => pick(key);
    return button;
  }));
  pick(kind === "position" ? "1" : "m");
  $("edit-help").textContent = HELP[kind];
  [$("edit-rows").value, $("edit-cols").value, $("edit-mines").value] = [rows, cols, game.state.mines];
  $("edit-mines").disabled = kind === "minefield";
  changed();
  $("board").focus();
}

function end() {
  document.body.classList.remove("editing");
  announce("");
  game.showBoard(true);
}

function resize() {
  const [height, width] = [$("edit-rows").valueAsNumber, $("edit-cols").valueAsNumber];
  if (![height, width].every((n) => Number.isInteger(n) && n > 0) || height * width > MAX_SQUARES) {
    [$("edit-rows").value, $("edit-cols").value] = [rows, cols];
    return announce(`A board has from 1 to ${count(MAX_SQUARES, "square")}.`);
  }
  squares = Array.from({ length: height * width }, (_, square) => {
    const [row, col] = [Math.floor(square / width), square % width];
    return row < rows && col < cols ? squares[row * cols + col] : "H";
  });
  [rows, cols] = [height, width];
  changed();
}

async function attempt(job) {
  try {
    if (!$("edit-mines").checkValidity()) throw new Error("The total of mines must be a whole number, 0 or more.");
    await job({ name: `Edited ${kind}`, format: "mine" }, text());
  } catch (error) {
    conflict = new Set((error.squares ?? []).map(([row, col]) => row * cols + col));
    draw();
    announce(error.message);
  }
}

$("edit-position").onclick = () => begin("position");
$("edit-minefield").onclick = () => begin("minefield");
$("edit-cancel").onclick = end;
$("edit-rows").onchange = $("edit-cols").onchange = resize;
$("edit-mines").oninput = changed;
$("edit-clear").onclick = () => {
  squares.fill("H");
  changed();
};
$("edit-analyse").onclick = () => attempt(async (params, draft) => {
  const found = await api.post("analyse", params, draft);
  if (draft !== text()) return;
  odds = found;
  draw();
});
$("edit-use").onclick = () => attempt(async (params, draft) => {
  await game.request("open", params, draft);
  end();
});
