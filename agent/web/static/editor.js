// The editor for a position or a minefield. The board that is being edited is called the draft.
// The browser stores the draft, so it survives a restart of the server. The server checks and analyses it.

import * as api from "./api.js";
import * as board from "./board.js";
import * as dom from "./dom.js";
import { $, $button, $input, announce, count, emit, isEditing, showError } from "./dom.js";
import * as game from "./game.js";
import { explainSquare, fetchOdds, listReasons, oddsScene, trustFlags } from "./odds.js";
import * as screens from "./screens.js";
import * as stage from "./stage.js";

/** @import { Handlers } from "./board.js" */
/** @import { ShownOdds } from "./odds.js" */
/** @import { Conflict, Draft, Edge, Square } from "./replies.js" */
/** @import { Scene } from "./stage.js" */

/**
 * `lines` may be larger than `rows` and `cols`, so that squares come back if the board is made larger again.
 * @typedef {Draft & { rows: number, cols: number }} SizedDraft
 */

const MAX_SQUARES = 250_000;
const MAX_UNDOS = 500;
const STORED_UNDOS = 10; // This many survive a reload of the page.

/** @type {Record<Draft["kind"], string>} The keys of the brushes. */
const BRUSHES = { position: "hf012345678sx", minefield: "mhrfx" };
/** @type {Record<string, [label: string, symbol?: string]>} A digit's brush has the digit as both. */
const BRUSH_NAMES = {
  h: ["Hidden", "H"],
  f: ["Flag", "F"],
  s: ["Safe", "~"],
  m: ["Mine", "m"],
  r: ["Revealed", "1"],
  x: ["Explain"],
};
const HELP = "Choose a symbol from the row of buttons, and then choose the squares to put it on.";
const KEY_HELP = {
  position: "You can also type a digit, F, H or S on a square. A right click makes a square hidden.",
  minefield: "You can also type M, H, R or F on a square. The numbers follow from the mines.",
};
const MISMATCH = { classes: "unproven", label: "does not match the mines" };

const cutBoxes = [...$("edit-cut").querySelectorAll("input")];
const kindButtons = [...$("edit-kinds").querySelectorAll("button")];
const comment = dom.find("#edit-comment", HTMLTextAreaElement);

/** @type {SizedDraft} */
let draft;
/** @type {SizedDraft[]} */
const undoStack = [];
/** @type {SizedDraft[]} */
const redoStack = [];
/** @type {SizedDraft | null} The draft of the game's board, as it was before any change. */
let untouched = null;
let lastField = ""; // The text field in which the last change was typed.
let brush = "";
let brushesFor = ""; // The kind of draft whose brushes are shown.
/** @type {ShownOdds | null} */
let odds = null;
/** @type {Conflict | null} */
let conflict = null;

/** @param {boolean} isOpen */
const store = (isOpen) => dom.remember("draft", { draft, isOpen, earlier: undoStack.slice(-STORED_UNDOS) });

/** Load the stored draft after a reload of the page, and open the editor if it was open. */
export function restore() {
  const stored = dom.recall("draft") ?? {};
  draft = stored.draft;
  undoStack.push(...(stored.earlier ?? []));
  if (draft && stored.isOpen) open(draft);
}

/**
 * Change the draft. Typing on in the same field counts as one change for Undo.
 * @param {Partial<SizedDraft>} values
 */
function change(values, field = "") {
  const next = { ...draft, ...values };
  if (JSON.stringify(next) !== JSON.stringify(draft)) {
    if (draft && (!field || field !== lastField)) undoStack.push(draft);
    if (undoStack.length > MAX_UNDOS) undoStack.shift();
    [draft, lastField, redoStack.length] = [next, field, 0];
  }
  showChange();
}

/** @type {(from: SizedDraft[], to: SizedDraft[]) => void} */
function undoOrRedo(from, to) {
  const next = from.pop();
  if (!next) return;
  to.push(draft);
  [draft, lastField] = [next, ""];
  showChange();
}

/**
 * Return the draft as the server takes it, with exactly its rows and columns.
 * @returns {Draft}
 */
export function currentDraft() {
  const { rows, cols, lines } = draft;
  const cropped = Array.from({ length: rows }, (_, row) => (lines[row] ?? "").slice(0, cols).padEnd(cols, "H"));
  return { ...draft, lines: cropped };
}

const currentSymbols = () => currentDraft().lines.join("");

/** @param {string} symbol */
const isMine = (symbol) => symbol === "m" || symbol === "M";

/** @type {(square: Square, symbols: string) => string} */
const minesAround = (square, symbols) => String(board.around(square).filter((near) => isMine(symbols[near])).length);

/**
 * Return the numbers that do not match the mines. A minefield has fixed numbers only if it was made from a position.
 * @param {string} symbols
 */
function mismatches(symbols) {
  if (draft.kind !== "minefield") return [];
  const numbers = [...symbols.matchAll(/\d/g)].map(({ index }) => index);
  return numbers.filter((square) => symbols[square] !== minesAround(square, symbols));
}

/** @type {(mismatched: Square[]) => Scene} */
function currentScene(mismatched) {
  if (conflict) {
    return {
      title: "This board is impossible",
      tone: "bad",
      text: dom.withFullStop(dom.capitalised(conflict.text)),
      note: "Correct the board here, or press Cancel to go back to your game.",
      marks: [["conflict", conflict.squares.flatMap(([row, col]) => board.at(row, col))]],
    };
  }
  if (odds) return oddsScene(odds);
  const text = dom.hasTouch ? HELP : `${HELP} ${KEY_HELP[draft.kind]}`;
  const guide = `The position's numbers are shown as a guide. The mines do not yet match ${mismatched.length} of them.`;
  const note = mismatched.length ? guide : "Your game is kept until you use this board.";
  return { title: `Edit the ${draft.kind}`, text, note, marks: [[MISMATCH, mismatched]] };
}

function draw() {
  if (!isEditing()) return; // An answer may come after the editor has closed.
  const { kind, rows, cols } = draft;
  const symbols = currentSymbols();
  const mines = kind === "position" ? draft.mines : [...symbols].filter(isMine).length;
  const cut = kind === "position" ? draft.cut : [];
  board.resize(draft);
  stage.dismiss();
  stage.setView({
    name: draft.name || `New ${kind}`,
    rows,
    cols,
    mines,
    cut,
    symbols: symbols.replace(/R/g, (_, square) => minesAround(square, symbols)),
    badge: "",
    odds,
    scene: currentScene(mismatches(symbols)),
    handlers,
  });
  for (const [name, value] of Object.entries({ rows, cols, mines: mines ?? "", name: draft.name })) {
    if ($input(`edit-${name}`).value !== String(value)) $input(`edit-${name}`).value = String(value);
  }
  if (comment.value !== draft.comment) comment.value = draft.comment;
  for (const box of cutBoxes) box.checked = cut.some((edge) => edge === box.value);
  $button("edit-undo").disabled = !undoStack.length;
  $button("edit-redo").disabled = !redoStack.length;
  listReasons(odds, $("editor"));
  emit("odds", odds);
  emit("draft", { rows, cols, symbols, source: draft.source });
}

function showChange() {
  store(true);
  if (brushesFor !== draft.kind) showBrushes(draft.kind);
  odds = conflict = null;
  announce("");
  draw();
}

/** @param {Draft["kind"]} kind */
function showBrushes(kind) {
  brushesFor = kind;
  $("brushes").replaceChildren(...Array.from(BRUSHES[kind], brushButton));
  for (const button of kindButtons) button.ariaPressed = String(button.value === kind);
  chooseBrush(kind === "position" ? "1" : "m");
  $input("edit-mines").disabled = $("edit-cut").hidden = kind === "minefield";
}

/** @param {string} key */
function brushButton(key) {
  const [label, symbol] = BRUSH_NAMES[key] ?? [key, key];
  const made = dom.button("", () => chooseBrush(key));
  made.append(symbol ? board.paint(dom.element("div"), board.symbolLook(symbol)) : dom.icon("search"));
  if (key === "0") made.children[0].textContent = "0";
  if (key in BRUSH_NAMES) made.append(dom.element("span", "word", label));
  return Object.assign(made, { value: key, ariaLabel: label, title: label });
}

/** @param {string} key */
function chooseBrush(key) {
  brush = key;
  for (const button of $("brushes").querySelectorAll("button")) button.ariaPressed = String(button.value === key);
}

/**
 * Use the brush with this key on a square. Return false if there is no such brush.
 * @type {(key: string, square: Square) => boolean}
 */
function useBrush(key, square) {
  if (![...BRUSHES[draft.kind]].includes(key)) return false;
  if (key === "x") {
    explain(square);
    return true;
  }
  const { row, col } = board.rowAndCol(square);
  const lines = Array.from({ length: Math.max(draft.lines.length, row + 1) }, (_, at) => draft.lines[at] ?? "");
  const before = lines[row][col] ?? "H";
  const flagToggled = { m: "M", M: "m", F: "H" }[before] ?? "F";
  const symbol = { h: "H", r: "R", s: "~", m: isMine(before) ? "H" : "m", f: flagToggled }[key] ?? key;
  lines[row] = lines[row].slice(0, col).padEnd(col, "H") + symbol + lines[row].slice(col + 1);
  change({ lines });
  return true;
}

/** @param {Square} square */
async function explain(square) {
  if (!odds) await analyse();
  if (odds?.risks[square] !== undefined) await explainSquare(odds, square);
}

/** @type {Handlers} */
const handlers = {
  primary: (square) => useBrush(brush, square),
  secondary: (square) => useBrush("h", square),
  key: useBrush,
};

/**
 * Open the editor on a draft. Undo goes back to the draft before it.
 * @type {(given: Draft | SizedDraft, givenConflict?: Conflict) => void}
 */
export function open(given, givenConflict) {
  screens.show("editor");
  change({ source: null, rows: given.lines.length, cols: given.lines[0]?.length, ...given });
  if (givenConflict) showConflict(givenConflict);
  $("board").focus({ preventScroll: true });
}

/**
 * Open the editor on the tab's board.
 * @param {Draft["kind"]} kind
 */
export async function editBoard(kind) {
  game.stopEngine();
  await api.get("draft", { kind }).then((reply) => {
    open({ ...reply.draft, source: game.state.sheet });
    untouched = draft;
  }, showError);
}

/**
 * Make the draft into the other kind. Until it is changed it is the game's board, which may know its mines.
 * @param {Draft["kind"]} kind
 */
async function changeKind(kind) {
  if (kind === draft.kind) return;
  if (draft === untouched) return editBoard(kind);
  const reply = await api.get("draft", { kind, name: draft.name }, currentDraft()).catch(showRefusal);
  if (reply) change({ ...reply.draft, name: draft.name });
}

function close() {
  store(false);
  emit("draft", null);
  emit("odds", null);
  return screens.showGame();
}

/** @param {Conflict} found */
function showConflict(found) {
  conflict = found;
  draw();
  if (found.squares.length) board.scrollTo(board.at(...found.squares[0])[0]);
}

/** @param {unknown} error */
function showRefusal(error) {
  if (error instanceof api.Refusal && error.squares) showConflict({ text: error.message, squares: error.squares });
  else showError(error);
}

async function analyse() {
  const askedAbout = draft;
  await fetchOdds((found) => {
    if (askedAbout !== draft || !isEditing()) return false;
    [odds, conflict] = [found, null];
    draw();
    board.scrollTo(found.wrong[0] ?? found.best);
    return true;
  }, currentDraft()).catch((error) => askedAbout === draft && showRefusal(error));
}

async function useBoard() {
  const changed = mismatches(currentSymbols()).length;
  const name = draft.name || `Edited ${draft.kind}`;
  const reply = await game.request("use", { name }, currentDraft()).catch(showRefusal);
  if (!reply) return;
  await close();
  const notes = (reply.notes ?? []).map((note) => note.text);
  if (changed) notes.push(`${count(changed, "number")} changed to match the mines that you placed.`);
  announce(notes.join(" "), false);
}

function resize() {
  const [rows, cols] = [$input("edit-rows").valueAsNumber, $input("edit-cols").valueAsNumber];
  const isValid = [rows, cols].every((n) => Number.isInteger(n) && n > 0) && rows * cols <= MAX_SQUARES;
  if (isValid) return change({ rows, cols });
  draw();
  announce(`Rows and columns must be whole numbers from 1, and make at most ${count(MAX_SQUARES, "square")}.`);
}

$("edit").onclick = () => editBoard("position");
for (const button of kindButtons) button.onclick = () => changeKind(/** @type {Draft["kind"]} */ (button.value));
$("edit-analyse").onclick = analyse;
$("edit-use").onclick = useBoard;
$("edit-cancel").onclick = () => {
  announce("");
  close();
};
$("edit-undo").onclick = () => undoOrRedo(undoStack, redoStack);
$("edit-redo").onclick = () => undoOrRedo(redoStack, undoStack);
$("edit-clear").onclick = () => change({ lines: [], name: "", comment: "", start: null, source: null });
$("edit-rows").onchange = $("edit-cols").onchange = resize;
$("edit-mines").oninput = () => {
  const field = $input("edit-mines");
  if (field.checkValidity()) change({ mines: field.value ? field.valueAsNumber : null }, "mines");
  else announce("The total of mines must be a whole number. Leave it empty if you do not know it.");
};
$("edit-name").oninput = () => change({ name: $input("edit-name").value }, "name");
comment.oninput = () => change({ comment: comment.value }, "comment");
$("edit-cut").onchange = () =>
  change({ cut: cutBoxes.filter((box) => box.checked).map((box) => /** @type {Edge} */ (box.value)) });
trustFlags.addEventListener("change", () => isEditing() && analyse());
