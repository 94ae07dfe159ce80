// Edits a position or a minefield. The server checks and analyses the draft.

import { explain, fetchOdds, listReasons, oddsScene, trust } from "./odds.js";
import * as api from "./api.js";
import * as board from "./board.js";
import { $, announce, button, capitalised, count, isEditing } from "./dom.js";
import { emit } from "./dom.js";
import * as game from "./game.js";
import { plain } from "./board.js";
import * as stage from "./stage.js";

// The editor's draft, with its undo. It is kept in the browser, so it outlasts the server.
//
// Its symbols are those of drafts.py. `lines` may reach past `rows` and `cols`, so that
// squares which are cut off come back.

const MOST_UNDOS = 500;

let draft = null;
const past = [];
const future = [];
let lastField = null;

const symbolAt = (row, col) =>
  row >= 0 && col >= 0 && row < draft.rows && col < draft.cols ? (draft.lines[row]?.[col] ?? "H") : "";
const isMine = (symbol) => symbol === "m" || symbol === "M";

function keep(isOpen = true) {
  try {
    sessionStorage.setItem("draft", JSON.stringify({ draft, isOpen }));
  } catch {
    sessionStorage.removeItem("draft"); // it is too large, and an older one would mislead
  }
}

// Returns whether the editor was open.
export function restore() {
  const kept = JSON.parse(sessionStorage.getItem("draft"));
  draft = kept?.draft ?? null;
  return Boolean(draft && kept.isOpen);
}

// Typing on in the same `field` is one change.
function change(values, field = null) {
  const next = { ...draft, ...values };
  if (JSON.stringify(next) === JSON.stringify(draft)) return keep();
  if (draft && (!field || field !== lastField)) past.push(draft);
  if (past.length > MOST_UNDOS) past.shift();
  [draft, lastField, future.length] = [next, field, 0];
  keep();
}

// With one from the server.
const replace = (given) => change({ ...given, rows: given.lines.length, cols: given.lines[0].length });

function put(row, col, symbol) {
  const lines = Array.from({ length: Math.max(draft.lines.length, row + 1) }, (_, at) => draft.lines[at] ?? "");
  lines[row] = lines[row].slice(0, col).padEnd(col, "H") + symbol + lines[row].slice(col + 1);
  change({ lines });
}

function moveInHistory(from, to) {
  if (!from.length) return;
  to.push(draft);
  [draft, lastField] = [from.pop(), null];
  keep();
}

// As the server takes it.
export function cropped() {
  const line = (_, row) => (draft.lines[row] ?? "").slice(0, draft.cols).padEnd(draft.cols, "H");
  return { ...draft, lines: Array.from({ length: draft.rows }, line) };
}

const MAX_SQUARES = 250_000;

// By the key that places each.
const BRUSHES = {
  position: [["h", "Hidden"], ["f", "Flag"], ...[..."012345678"].map((n) => [n, n]), ["s", "Safe"], ["x", "Explain"]],
  minefield: [
    ["m", "Mine"],
    ["h", "Hidden"],
    ["r", "Revealed"],
    ["f", "Flag"],
    ["x", "Explain"],
  ],
};
const HELP = {
  position: "Pick what to place and click squares, or type a digit, F, H or S on one. A right click hides it.",
  minefield: "Pick what to place and click squares, or type M, H, R or F on one. The numbers follow the mines.",
};
const UNMET = { classes: "unproven", label: "a guide that the mines do not meet" };
const edges = [...$("edit-cut").querySelectorAll("input")];

let kind, brush, odds, conflict;

const pair = (square) => [Math.floor(square / draft.cols), square % draft.cols];

function touching(square) {
  const [row, col] = pair(square);
  let mines = 0;
  for (const down of [-1, 0, 1]) for (const across of [-1, 0, 1]) mines += isMine(symbolAt(row + down, col + across));
  return mines;
}

// The numbers of a position that is being made into a minefield, where they are still wrong.
function unmetGuides(symbols) {
  if (kind !== "minefield") return [];
  return [...symbols.matchAll(/\d/g)]
    .filter((found) => Number(found[0]) !== touching(found.index))
    .map(({ index }) => index);
}

function sceneOf(unmet) {
  if (conflict) {
    const squares = conflict.squares.map(([row, col]) => row * draft.cols + col);
    const text = `${capitalised(conflict.text)}.`;
    return {
      title: "This board cannot be",
      text,
      note: "Mend it here, or Cancel. Your game is kept.",
      marks: [["conflict", squares]],
    };
  }
  if (odds) return oddsScene(odds);
  const text = "Analyse shows what a player could know. Your game stays as it is until you use this board.";
  const note = unmet.length
    ? `The position's numbers are kept as a guide. The mines do not meet ${unmet.length} of them yet.`
    : "";
  return { title: "Draft", text, note, marks: [[UNMET, unmet]] };
}

function draw() {
  const { rows, cols } = draft;
  const symbols = cropped().lines.join("");
  const mines = kind === "position" ? draft.mines : symbols.replace(/[^mM]/g, "").length;
  const look = (square) => plain(symbols[square] === "R" ? touching(square) : symbols[square]);
  const cut = kind === "position" ? draft.cut : [];
  const scene = sceneOf(unmetGuides(symbols));
  stage.dismiss();
  stage.present({
    name: `Editing a ${kind}`,
    rows,
    cols,
    mines,
    cut,
    pill: "Draft",
    look,
    odds,
    scene,
    handlers: HANDLERS,
  });
  const fields = { rows, cols, mines: mines ?? "", name: draft.name, comment: draft.comment };
  for (const [name, value] of Object.entries(fields)) {
    if ($(`edit-${name}`).value !== String(value)) $(`edit-${name}`).value = value;
  }
  for (const box of edges) box.checked = cut.includes(box.value);
  $("edit-undo").disabled = !past.length;
  $("edit-redo").disabled = !future.length;
  listReasons(odds, $("editor"));
  emit("odds", odds);
  emit("draft", { rows, cols, symbols });
}

function changed() {
  if (kind !== draft.kind) equip();
  odds = conflict = null;
  announce("");
  draw();
}

function equip() {
  kind = draft.kind;
  $("brushes").replaceChildren(
    ...BRUSHES[kind].map(([key, name]) => {
      const node = button(name, () => pick(key));
      node.dataset.key = key;
      return node;
    }),
  );
  pick(kind === "position" ? "1" : "m");
  $("edit-help").textContent = HELP[kind];
  $("edit-mines").disabled = $("edit-cut").hidden = kind === "minefield";
}

function pick(key) {
  brush = key;
  for (const node of $("brushes").children) node.ariaPressed = String(node.dataset.key === key);
}

function place(key, square) {
  if (!BRUSHES[kind].some(([known]) => known === key)) return false;
  if (key === "x") {
    inquire(square);
    return true;
  }
  const was = symbolAt(...pair(square));
  const flag = { m: "M", M: "m", F: "H" }[was] ?? "F";
  put(...pair(square), { h: "H", r: "R", s: "~", m: isMine(was) ? "H" : "m", f: flag }[key] ?? key);
  changed();
  return true;
}

async function inquire(square) {
  if (!odds) await analyse();
  if (odds && odds.risks[square] !== undefined) await explain(odds, square);
}

const HANDLERS = {
  primary: (square) => place(brush, square),
  secondary: (square) => place("h", square),
  chord() {},
  key: place,
};

// With a draft from the server, or else the one that is there. The one before is an Undo away.
export function edit(given, fault = null) {
  game.switchEngine(false);
  if (given) replace(given);
  document.body.classList.add("editing");
  changed();
  if (fault) blame(fault);
  $("board").focus();
}

export async function begin(wanted) {
  game.switchEngine(false);
  try {
    edit((await api.get("draft", { kind: wanted })).draft);
  } catch (error) {
    announce(error.message);
  }
}

function end() {
  keep(false);
  document.body.classList.remove("editing");
  emit("draft", null);
  emit("odds", null);
  return game.adopt(game.state);
}

function blame(error) {
  if (!error.squares) return announce(error.text);
  conflict = error;
  draw();
  board.bringIntoView(error.squares[0] && board.idOf(...error.squares[0]));
}

export async function analyse() {
  const asked = draft;
  const found = await fetchOdds(cropped()).catch(blame);
  if (!found || asked !== draft || !isEditing()) return;
  [odds, conflict] = [found, null];
  draw();
  board.bringIntoView(odds.wrong[0] ?? odds.best);
}

async function use() {
  const board = cropped();
  const unmet = unmetGuides(board.lines.join("")).length;
  const next = await game.request("use", { name: draft.name || `Edited ${kind}` }, board).catch(blame);
  if (!next) return;
  await end();
  const notes = (next.notes ?? []).map((note) => note.text);
  if (unmet)
    notes.push(`The numbers follow the mines, so ${unmet} of them ${unmet > 1 ? "differ" : "differs"} from the guide.`);
  announce(notes.join(" "), false);
}

function update(values, field) {
  change(values, field);
  changed();
}

function resize() {
  const [rows, cols] = [$("edit-rows").valueAsNumber, $("edit-cols").valueAsNumber];
  if ([rows, cols].every((n) => Number.isInteger(n) && n > 0) && rows * cols <= MAX_SQUARES)
    return update({ rows, cols });
  draw();
  announce(`A board has from 1 to ${count(MAX_SQUARES, "square")}.`);
}

function travel(from, to) {
  moveInHistory(from, to);
  changed();
}

$("edit-position").onclick = () => begin("position");
$("edit-minefield").onclick = () => begin("minefield");
$("edit-analyse").onclick = analyse;
$("edit-use").onclick = use;
$("edit-cancel").onclick = () => {
  announce("");
  end();
};
$("edit-undo").onclick = () => travel(past, future);
$("edit-redo").onclick = () => travel(future, past);
$("edit-clear").onclick = () => update({ lines: [] });
$("edit-rows").onchange = $("edit-cols").onchange = resize;
$("edit-mines").oninput = ({ target }) => {
  if (!target.checkValidity()) return announce("The total of mines is a whole number, or empty if it is not known.");
  update({ mines: target.value ? target.valueAsNumber : null }, "mines");
};
for (const field of ["name", "comment"])
  $(`edit-${field}`).oninput = ({ target }) => update({ [field]: target.value }, field);
$("edit-cut").onchange = () => update({ cut: edges.filter((box) => box.checked).map((box) => box.value) });
trust.addEventListener("change", () => isEditing() && analyse());
