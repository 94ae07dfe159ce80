// Play: sends actions, draws the state that comes back, and paces the engine.

import * as api from "./api.js";
import * as board from "./board.js";
import { $, announce, count } from "./dom.js";
import { ODDS_LEGEND, marked, marksOf, plain, withOdds } from "./looks.js";
import { showCard, showStatus } from "./stage.js";

export let state = null;
export const listeners = { changed() {}, pointed() {} };

let odds = null;
let timer = null;
let shown = true; // false while the editor has the board

const isOn = (id) => $(id).ariaPressed === "true" || $(id).ariaChecked === "true";

// Throws what the server refuses, for callers that show it in a place of their own.
export async function request(action, params, body) {
  const next = await api.post(action, params, body);
  announce(next.notice, false);
  await adopt(next);
}

export async function act(action, params, body) {
  try {
    await request(action, params, body);
  } catch (error) {
    if (action === "step") switchEngine(false);
    if (error.status === 400) await adopt(await api.get("state")); // a burst may have got part-way
    announce(error.status === 404 ? `${error.message}; reload the page` : error.message);
  }
}

export async function adopt(next) {
  state = next;
  odds = null;
  draw();
  const firing = state.hint ?? state.firing;
  if (firing && shown) board.bringIntoView(firing.moves[0]?.square);
  else if (shown && !state.turns) board.bringIntoView(state.board.search(/\d/));
  pace();
  await Promise.all([listeners.changed(state), fetchOdds()]);
}

async function fetchOdds() {
  if (!isOn("odds") || state.outcome || state.hint) return;
  const asked = state;
  const found = await api.get("odds").catch((error) => announce(error.message));
  if (asked !== state || !isOn("odds")) return;
  odds = found;
  draw();
}

function symbols() {
  if (state.outcome !== "lost") return state.board;
  const mines = new Set(state.mineIds);
  return Array.from(state.board, (symbol, square) => {
    if (square === state.loss.square) return mines.has(square) ? "X" : "x";
    if (symbol === "F") return mines.has(square) ? "F" : "x";
    return mines.has(square) ? "m" : symbol;
  });
}

function draw() {
  if (!shown) return;
  const firing = odds ? null : state.hint ?? state.firing;
  const { marks, legend } = marksOf(firing);
  const squares = symbols();
  board.draw(state, (square) => marked(withOdds(plain(squares[square]), square, odds), marks.get(square)));
  const left = state.mines - (state.board.split("F").length - 1);
  const pill = { solved: "Solved", lost: "Lost" }[state.outcome] ?? `${count(left, "mine")} left`;
  showStatus(state, pill, state.outcome ?? "");
  drawCard(firing, legend);
  for (const id of ["step", "combinations", "hint"]) $(id).disabled = !state.playable || state.outcome;
  $("engine").disabled = $("flagging").disabled = !state.playable;
  $("undo").disabled = state.turn === 0;
  $("redo").disabled = state.turn === state.turns;
}

function drawCard(firing, legend) {
  if (odds) {
    const title = odds.best === null ? "Odds" : `Best move: ${board.place(odds.best)}`;
    showCard(title, odds.why, odds.summary, ODDS_LEGEND);
  } else if (state.stalled) {
    const next = "Make a move, ask for a hint, or switch more rules on under Rules.";
    showCard("The engine has stalled", state.stalled, next, legend);
  } else if (firing) {
    const title = state.hint ? `Hint: ${firing.rule}` : `${firing.step}. ${firing.rule}`;
    const flood = firing.flooded ? `A 0 came up, which opened ${count(firing.flooded, "more square")}.` : "";
    showCard(title, firing.why, state.loss?.cause ?? flood, legend);
  } else if (state.outcome) {
    const solved = "Every safe square is revealed, and every mine is flagged.";
    showCard(state.loss ? "Lost" : "Solved", state.loss ? `${state.loss.cause} Undo goes back.` : solved);
  } else if (state.playable) {
    const opened = state.start && !state.turn ? `Opened (${state.start.join(", ")}), as nothing was revealed. ` : "";
    const text = `${opened}Play, or press Step to watch one rule fire.`;
    showCard("Your move", text, state.comments.join("\n"));
  } else {
    const text = "Its mines are not known, so it cannot be played. Odds analyses it.";
    showCard("A position", text, state.comments.join("\n"));
  }
}

function pace() {
  clearTimeout(timer);
  if (!isOn("engine") || state.outcome || state.stalled || !state.playable) return;
  const delay = Number($("speed").value);
  timer = setTimeout(() => act("step", { burst: delay === 0 }), delay);
}

export function switchEngine(on) {
  clearTimeout(timer);
  $("engine").ariaChecked = String(on);
  $("engine").lastChild.textContent = on ? "Engine on" : "Engine off";
  if (on) act("step", { burst: $("speed").value === "0" });
}

// Going back with the engine on would only be played forward again.
export function travel(action, params) {
  switchEngine(false);
  return act(action, params);
}

function move(action, square) {
  return act(action, { row: Math.floor(square / state.cols), col: square % state.cols });
}

const isHidden = (square) => "HF".includes(state.board[square]);
const flag = (square) => isHidden(square) && !state.outcome && move("flag", square);
const chord = (square) => /[1-8]/.test(state.board[square]) && !state.outcome && move("reveal", square);

const HANDLERS = {
  primary(square) {
    if (!isHidden(square)) chord(square);
    else if (isOn("flagging")) flag(square);
    else if (state.board[square] === "H" && !state.outcome) move("reveal", square);
  },
  secondary: flag,
  chord,
  key(key, square) {
    if (key === "f") flag(square);
    return key === "f";
  },
  point(square) {
    const chance = odds?.risks[square] === undefined ? "" : `, ${withOdds(null, square, odds).label}`;
    $("where").textContent = square === null ? "" : `${board.place(square)}, id ${square}${chance}`;
    listeners.pointed(square);
  },
};

export function showBoard(on) {
  shown = on;
  if (on) Object.assign(board.handlers, HANDLERS);
  if (on && state) draw();
}

function toggle(id) {
  $(id).ariaPressed = String(!isOn(id));
}

$("engine").onclick = () => switchEngine(!isOn("engine"));
$("speed").onchange = pace;
$("flagging").onclick = () => toggle("flagging");
$("odds").onclick = () => {
  toggle("odds");
  adopt({ ...state, hint: null });
};
for (const id of ["step", "combinations", "hint"]) $(id).onclick = () => act(id);
for (const id of ["undo", "redo"]) $(id).onclick = () => travel(id);
