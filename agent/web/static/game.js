// Play: sends actions, draws the state that comes back, and paces the engine.

import { explain, fetchOdds, headline, listReasons, oddsScene, trust } from "./odds.js";
import * as api from "./api.js";
import * as board from "./board.js";
import { $, announce, count, isEditing, isOn } from "./dom.js";
import { emit, on } from "./dom.js";
import { plain } from "./board.js";
import * as panels from "./panels.js";
import { place } from "./board.js";
import { firingMarks } from "./stage.js";
import * as stage from "./stage.js";

// What the card says of a game as it stands. `can` holds what its buttons may do.

function firingScene(firing, title) {
  const { why, printed, proofs, changed, flooded } = firing;
  const note = flooded ? `A 0 came up, which opened ${count(flooded, "more square")}.` : "";
  const isWrong = firing.moves.some((move) => move.wrong);
  return { title, text: why, note, printed, changed, proofs: isWrong ? [] : proofs, marks: firingMarks(firing) };
}

function lastTurn({ firing, click }) {
  if (firing) return firingScene(firing, `${firing.step}. ${firing.rule}`);
  if (!click) return null;
  const title = `Your ${click.action} at ${place(click.square)}`;
  const text = click.opened ? `It opened ${count(click.opened, "square")}.` : "";
  return { title, text, marks: [["clicked", [click.square]]] };
}

function ending(state, can) {
  const { outcome, loss, firing } = state;
  const last = lastTurn(state) ?? {};
  const solved = "Every safe square is revealed, and every mine is flagged.";
  return {
    ...last,
    title: outcome === "lost" ? "Lost" : "Solved",
    text: loss ? loss.cause : solved,
    note: firing ? `${last.title}: ${firing.why}` : "",
    marks: [...(last.marks ?? []), ["wrongFlag", loss?.flags ?? []]],
    buttons: [["Deal a new game", can.deal]],
  };
}

const lifting = (flags, can) => [flags.length > 1 ? "Lift the flags" : "Lift the flag", () => can.lift(flags)];
const flagTitle = ({ flags, wrong }) => `${wrong.length ? "Wrong" : "Unproven"} flag: ${place(wrong[0] ?? flags[0])}`;

function flagMarks({ flags, wrong }) {
  return [
    ["wrongFlag", wrong],
    ["unprovenFlag", flags.filter((flag) => !wrong.includes(flag))],
  ];
}

// The engine has stopped short of a move that rests on these flags.
function doubtScene(doubt, can) {
  const buttons = [lifting(doubt.flags, can), ["Go on anyway", can.goOn]];
  return { title: flagTitle(doubt), text: doubt.text, marks: flagMarks(doubt), buttons };
}

function hintScene({ hint, doubt }, can) {
  const scene = firingScene(hint, `Hint: ${hint.rule}`);
  if (!doubt) return scene;
  const isWrong = doubt.wrong.length > 0;
  return {
    ...scene,
    ...(isWrong ? { title: flagTitle(doubt) } : { note: doubt.text }),
    marks: [...scene.marks.filter(([kind]) => !isWrong || kind !== "reveal"), ...flagMarks(doubt)],
    buttons: [lifting(isWrong ? doubt.wrong : doubt.flags, can)],
  };
}

// What a request has just brought, which the odds never hide.
function news(state, can) {
  const last = state.firing?.derivation ? null : lastTurn(state);
  if (state.outcome) return ending(state, can);
  if (state.hint) return hintScene(state, can);
  if (state.doubt) return doubtScene(state.doubt, can);
  if (state.paused) return { marks: last?.marks, title: "The engine has paused", text: state.paused };
  if (!state.stalled) return null;
  const note = "Make a move, ask for a hint, or switch more rules on under Rules.";
  return { marks: last?.marks, printed: last?.printed, title: "The engine has stalled", text: state.stalled, note };
}

function opening(state) {
  const note = state.comments.join("\n");
  if (!state.playable) {
    return { title: "A position", text: "Its mines are not known, so it cannot be played. Odds analyses it.", note };
  }
  const opened = state.start ? `Opened (${state.start.join(", ")}), as nothing was revealed. ` : "";
  return { title: "Your move", text: `${opened}Play, or press Step to watch one rule fire.`, note };
}

// With `oddsLead`, the odds were asked for after the last firing.
export function sceneOf(state, odds, oddsLead, can) {
  const told = oddsLead && odds ? null : news(state, can);
  if (odds && !told && (oddsLead || !state.firing)) {
    const lift = odds.warning && state.playable ? [lifting(odds.wrong, can)] : [];
    return { ...oddsScene(odds), buttons: [...lift, ["All reasons", can.listReasons]] };
  }
  const scene = told ?? lastTurn(state) ?? opening(state);
  if (!odds || state.doubt) return scene;
  return {
    ...scene,
    note: [scene.note, odds.warning || `${headline(odds)}. ${odds.summary}`].filter(Boolean).join(" "),
  };
}

export let state = null;
export const buttonMakers = []; // each gives the card a button for a state, or null

let odds = null;
let oddsLead = false;
let timer = null;
let warnedUnkept = false;
let anyway = false; // the player has let the engine go on over unproven flags, and done nothing else since
let wasRunning = false; // when it stopped at one

// Throws what the server refuses, for callers that show it in a place of their own.
export async function request(action, params, body) {
  anyway &&= action === "step";
  const next = await api.post(action, params, body);
  if (!params?.running || params.begun) announce(""); // a running engine leaves a message to be read
  if (next.unkept && !warnedUnkept) announce(next.unkept, false);
  warnedUnkept = Boolean(next.unkept);
  await adopt(next);
  return next;
}

// Returns the new state, or null if the server refused.
export async function act(action, params, body) {
  try {
    return await request(action, params, body);
  } catch (error) {
    if (action === "step") switchEngine(false);
    if (error.status === 400) await api.get("state").then(adopt, () => {}); // it may have got part-way
    announce(error.status === 404 ? `${error.message}; reload the page` : error.message);
    return null;
  }
}

export async function adopt(next) {
  const isAnother = next.sheet !== state?.sheet;
  wasRunning = isOn("engine");
  if (isAnother || next.outcome || next.paused || (next.doubt && !next.hint)) switchEngine(false);
  state = next;
  oddsLead = false;
  if (!isEditing()) stage.dismiss();
  setAdvice(null);
  if (!isEditing()) board.bringIntoView(focusOf(state, isAnother));
  pace();
  await Promise.all([emit("state", state), refreshOdds()]);
}

function focusOf({ doubt, hint, firing, click, board: symbols }, isAnother) {
  if (doubt) return doubt.wrong[0] ?? doubt.flags[0];
  return (hint ?? firing)?.moves[0]?.square ?? click?.square ?? (isAnother ? symbols.search(/\d/) : -1);
}

function setAdvice(found) {
  const isNews = found !== odds;
  odds = found;
  draw();
  if (isNews && !isEditing()) emit("odds", odds);
}

async function refreshOdds() {
  if (!isOn("odds") || state.outcome) return;
  const asked = state;
  const found = await fetchOdds().catch((error) => {
    announce(error.message);
    if (!trust.checked) $("odds").ariaPressed = "false";
    return null;
  });
  if (asked !== state || !isOn("odds")) return;
  setAdvice(found);
  if (found && !isEditing() && (oddsLead || !state.turn)) board.bringIntoView(found.wrong[0] ?? found.best);
}

export async function setOdds(wanted) {
  $("odds").ariaPressed = String(wanted);
  oddsLead = wanted;
  stage.dismiss();
  setAdvice(null);
  await Promise.all([panels.refresh(), refreshOdds()]);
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

const CAN = {
  deal: () => emit("deal"),
  lift: (flags) => act("lift", { squares: flags.join(",") }),
  goOn() {
    anyway = true;
    return wasRunning ? switchEngine(true) : step();
  },
  listReasons: () => panels.open("odds"),
};

export function draw() {
  if (isEditing()) return;
  const { name, rows, cols, mines, cut, outcome, playable } = state;
  const squares = symbols();
  const left = mines === null || cut.length ? "" : `${count(mines - state.board.split("F").length + 1, "mine")} left`;
  const pill = { solved: "Solved", lost: "Lost" }[outcome] ?? left;
  const scene = sceneOf(state, odds, oddsLead, CAN);
  scene.printed = state.printed || scene.printed;
  scene.buttons = [...(scene.buttons ?? []), ...buttonMakers.map((make) => make(state)).filter(Boolean)];
  const look = (square) => plain(squares[square]);
  stage.present({ name, rows, cols, mines, cut, pill, outcome, look, odds, scene, handlers: HANDLERS });
  for (const id of ["engine", "step", "combinations", "hint"]) $(id).disabled = !playable || outcome;
  $("flagging").disabled = !playable;
  $("undo").disabled = !state.canUndo;
  $("redo").disabled = !state.canRedo;
}

const step = (params) => act("step", { derivations: panels.derivations.checked, anyway, ...params });
const run = (begun) => step({ running: true, begun, burst: $("speed").value === "0" });

// At a stall the engine stays on, and goes on after the player's move.
function pace() {
  clearTimeout(timer);
  if (isOn("engine") && !state.stalled && !state.hint) timer = setTimeout(run, Number($("speed").value));
}

export function switchEngine(wanted) {
  clearTimeout(timer);
  $("engine").ariaChecked = String(wanted);
  $("engine").lastChild.textContent = wanted ? "Engine on" : "Engine off";
  if (wanted) run(true);
}

// Going back with the engine on would only be played forward again.
export function travel(action, params) {
  switchEngine(false);
  return act(action, { derivations: panels.derivations.checked, ...params });
}

function move(action, square) {
  if (!state.outcome) act(action, { row: Math.floor(square / state.cols), col: square % state.cols });
}

const isHidden = (square) => "HF?".includes(state.board[square]);
const flag = (square) => isHidden(square) && move("flag", square);

function chord(square) {
  if (!/[1-8]/.test(state.board[square]) || state.outcome || !state.playable) return;
  const near = (symbol) => board.around(square).filter((other) => state.board[other] === symbol);
  const flags = near("F").length;
  if (flags === Number(state.board[square])) return move("reveal", square);
  board.flash(near("H"));
  $("cue").textContent = `The ${state.board[square]} at ${board.place(square)} has ${count(flags, "flag")}.`;
  $("cue").animate({ opacity: [1, 1, 1, 0] }, 2500);
}

// With the odds on, the first click on a square explains it, and a second one reveals it.
function inquire(square) {
  if (!state.playable || state.board[square] !== "H") return explain(odds, square);
  const reveal = () => move("reveal", square);
  const click = (next) => (next === square ? reveal() : HANDLERS.primary(next));
  return explain(odds, square, { click, note: "Click it again to reveal it." });
}

const HANDLERS = {
  primary(square) {
    if (!isHidden(square)) chord(square);
    else if (isOn("flagging") && state.playable) flag(square);
    else if (odds) inquire(square);
    else if (state.board[square] === "H" && !isOn("odds")) move("reveal", square);
  },
  secondary: flag,
  chord,
  key(key, square) {
    if (key === "f") flag(square);
    return key === "f";
  },
};

panels.add({
  id: "odds",
  title: "Odds",
  last: true,
  when: () => isOn("odds"),
  draw: (body) => listReasons(odds, body),
});
on("odds", () => isEditing() || panels.refresh("odds"));
trust.addEventListener("change", () => isEditing() || setOdds(true));

$("engine").onclick = () => switchEngine(!isOn("engine"));
$("speed").onchange = pace;
$("flagging").onclick = () => ($("flagging").ariaPressed = String(!isOn("flagging")));
$("odds").onclick = () => setOdds(!isOn("odds"));
$("step").onclick = () => step();
$("combinations").onclick = () => act("combinations");
$("hint").onclick = () => {
  if (!state.stalled && !state.hint) switchEngine(false);
  act("hint");
};
for (const id of ["undo", "redo"]) $(id).onclick = () => travel(id);
