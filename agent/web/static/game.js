// Sends the player's actions to the server, and shows the state that comes back.
// The server decides when the engine stops. This script only sets the pace at which it is asked to step.

import * as api from "./api.js";
import * as board from "./board.js";
import * as dom from "./dom.js";
import { $, $button, $input, announce, count, currentScreen, emit, isGameOnShow, isOn, on, showError } from "./dom.js";
import { firingMarks, moveMark } from "./marks.js";
import { explainSquare, fetchOdds, headline, oddsScene, trustFlags } from "./odds.js";
import * as screens from "./screens.js";
import * as stage from "./stage.js";

/** @import { Body, Params } from "./api.js" */
/** @import { Handlers, Mark } from "./board.js" */
/** @import { ShownOdds } from "./odds.js" */
/** @import { Action, ActionReply, Doubt, Firing, Square } from "./replies.js" */
/** @import { CardButton, Scene } from "./stage.js" */

/** @type {ActionReply} The server's last reply. */
export let state;
/** @type {ShownOdds | null} */
export let odds = null;
/** @type {(() => CardButton | null)[]} Other scripts add a function here to put a button on the card. */
export const extraButtons = [];
/** @type {(() => Scene | null)[]} Other scripts add a function here to say what a board is, before any move on it. */
export const extraScenes = [];
export const derivationsBox = $input("derivations");
export const showsDerivations = () => derivationsBox.checked && currentScreen() === "rules";
export const wantsOdds = () => isOn("odds") && currentScreen() === "play";

const speed = dom.find("#speed", HTMLSelectElement);
/** @type {[Action, Params]} The request that `state` answers. "Go on anyway" repeats it. */
let lastRequest;
let oddsComeFirst = false; // This is true if the user asked for the odds after the last turn.
let engineTimer = 0;
let isEngineWaiting = false; // This is true while the server works on a step of the running engine.
let hasWarnedUnkept = false;

/**
 * Send an action and show its result. Throw if the server refuses it.
 * @type {(action: Action, params?: Params, body?: Body) => Promise<ActionReply>}
 */
export async function request(action, params = {}, body = undefined) {
  const reply = await api.post(action, params, body).finally(() => {
    if (params.running) isEngineWaiting = false;
  });
  lastRequest = [action, params];
  if (!params.running) announce(""); // While the engine runs, a message stays so that it can be read.
  if (reply.unkept && !hasWarnedUnkept) announce(reply.unkept, false);
  hasWarnedUnkept = Boolean(reply.unkept);
  await showState(reply);
  return reply;
}

/**
 * Send an action and show its result or its error. Return false if the server refused it.
 * @type {(action: Action, params?: Params) => Promise<boolean>}
 */
export async function act(action, params) {
  try {
    await request(action, params);
    return true;
  } catch (error) {
    const { status, rule, printed } = error instanceof api.Refusal ? error : {};
    if (action === "step") stopEngine();
    // Some rules may have fired before the error.
    if (status === 400) await api.get("state").then(showState, () => {});
    if (rule) stage.show({ title: `${rule} did not finish`, tone: "bad", printed });
    announce(status === 404 ? "The server no longer has this game. Reload the page." : dom.messageOf(error));
    return false;
  }
}

/**
 * Stop the engine, and then send an action. A running engine would at once play on from the new turn.
 * @type {typeof act}
 */
export function stopAndAct(action, params) {
  stopEngine();
  return act(action, { derivations: showsDerivations(), ...params });
}

/** @param {ActionReply} next */
export async function showState(next) {
  const isAnotherBoard = next.sheet !== state?.sheet;
  if (isAnotherBoard || next.outcome || next.paused || (next.doubt && !next.hint)) stopEngine();
  state = next;
  oddsComeFirst = false;
  if (isGameOnShow()) {
    stage.dismiss();
    board.resize(state);
    board.scrollTo(squareOfInterest(isAnotherBoard));
  }
  showOdds(null);
  scheduleStep();
  await Promise.all([emit("state", state), refreshOdds()]);
}

/** @param {boolean} isAnotherBoard */
function squareOfInterest(isAnotherBoard) {
  const { doubt, hint, firing, click } = state;
  if (doubt) return doubt.wrong[0] ?? doubt.flags[0];
  return (hint ?? firing)?.moves[0]?.square ?? click?.square ?? (isAnotherBoard ? state.board.search(/\d/) : null);
}

/** @param {ShownOdds | null} found */
function showOdds(found) {
  const hasChanged = found !== odds;
  odds = found;
  draw();
  if (hasChanged && isGameOnShow()) emit("odds", odds);
}

async function refreshOdds() {
  if (!wantsOdds() || state.outcome) return;
  const askedAbout = state;
  await fetchOdds((found) => {
    if (askedAbout !== state || !wantsOdds()) return false;
    showOdds(found);
    if (oddsComeFirst || !state.turn) board.scrollTo(found.wrong[0] ?? found.best);
    return true;
  }).catch((error) => {
    showError(error);
    if (!trustFlags.checked && !odds) setOddsButton(false);
  });
}

/** @param {boolean} isPressed */
function setOddsButton(isPressed) {
  $("odds").ariaPressed = String(isPressed);
  dom.remember("odds", isPressed);
}

/** @param {boolean} wanted */
export async function switchOdds(wanted) {
  if (wanted) await screens.show("play");
  setOddsButton(wanted);
  oddsComeFirst = wanted;
  stage.dismiss();
  showOdds(null);
  await Promise.all([emit("odds-switched", wanted), refreshOdds()]);
}

/**
 * Show the odds, and explain one square.
 * @param {Square} square
 */
export async function askAbout(square) {
  if (!odds) await switchOdds(true);
  if (odds) await explainSquare(odds, square);
}

// The engine's switch.

/** @param {boolean} isRunning */
function setEngineSwitch(isRunning) {
  clearTimeout(engineTimer);
  $("engine").ariaChecked = String(isRunning);
}

export const stopEngine = () => setEngineSwitch(false);

/** @param {Params} [params] */
function startEngine(params) {
  announce("");
  setEngineSwitch(true);
  stepEngine(params);
}

/**
 * Ask for the next step, unless one is on its way. A second one would run past a stop that the first reports.
 * @param {Params} [params]
 */
function stepEngine(params) {
  if (isEngineWaiting) return;
  isEngineWaiting = true;
  act("step", { derivations: showsDerivations(), running: true, burst: speed.value === "0", ...params });
}

/** At a stall the engine stays on, and continues after the player's next move. */
function scheduleStep() {
  clearTimeout(engineTimer);
  if (isOn("engine") && !state.stalled && !state.hint) engineTimer = setTimeout(stepEngine, Number(speed.value));
}

/** Repeat the request that stopped at some flags. The server remembers which flags it asked about. */
function goOnAnyway() {
  if (document.body.ariaBusy === "true") return; // A double click must not answer the next question too.
  const [action, params] = lastRequest;
  if (params.running) startEngine({ anyway: true });
  else act(action, { ...params, anyway: true });
}

// The scenes, which say what has just happened.

/** @type {(firing: Firing, title: string) => Scene} */
function firingScene(firing, title) {
  const { why, printed, proofs, changed, flooded } = firing;
  const note = flooded ? `It revealed a 0, which opened ${count(flooded, "more square")}.` : "";
  const scene = { title, text: why, note, printed };
  if (!proofs.length || firing.moves.some((move) => move.wrong || !move.certain)) {
    return { ...scene, marks: firingMarks(firing) };
  }
  return { ...scene, proofs, move: { changed, marks: firing.moves.map(moveMark) } };
}

/** @type {(scene: Scene | null) => Mark[]} Return the marks of a turn, for the board as it is after the turn. */
const marksAfter = (scene) => scene?.move?.marks ?? scene?.marks ?? [];

/** @returns {Scene | null} */
function lastTurnScene() {
  const { firing, click } = state;
  if (firing) return firingScene(firing, `${firing.step}. ${firing.rule}`);
  if (!click) return null;
  const title = `Your ${click.action} at ${board.place(click.square)}`;
  const text = click.opened ? `It opened ${count(click.opened, "square")}.` : "";
  return { title, text, marks: [["clicked", [click.square]]] };
}

/** @returns {Scene} */
function gameOverScene() {
  const { outcome, loss, firing } = state;
  const last = lastTurnScene();
  return {
    title: outcome === "lost" ? "Lost" : "Solved",
    tone: outcome === "lost" ? "bad" : "good",
    text: loss ? loss.cause : "Every safe square is revealed, and every mine is flagged.",
    note: firing ? `${last?.title}: ${firing.why}` : "",
    printed: last?.printed,
    ...(loss || !last?.move
      ? { marks: [...marksAfter(last), ["wrongFlag", loss?.flags ?? []]] }
      : { proofs: last.proofs, move: last.move }),
    buttons: [["Start a new game", () => emit("new-game", null)]],
  };
}

/** @type {(flags: Square[]) => CardButton} */
function liftButton(flags) {
  return [flags.length > 1 ? "Lift the flags" : "Lift the flag", () => act("lift", { squares: flags.join(",") })];
}

/** @param {Doubt} doubt */
function doubtTitle({ flags, wrong }) {
  return `${wrong.length ? "Wrong" : "Unproven"} flag: ${board.place(wrong[0] ?? flags[0])}`;
}

/** @type {(doubt: Doubt) => Mark[]} */
function doubtMarks({ flags, wrong }) {
  return [
    ["wrongFlag", wrong],
    ["unprovenFlag", flags.filter((flag) => !wrong.includes(flag))],
  ];
}

/** @type {(doubt: Doubt) => Scene} */
function doubtScene(doubt) {
  const buttons = [liftButton(doubt.flags)];
  if (doubt.canGoOn) buttons.push(["Go on anyway", goOnAnyway]);
  return { title: doubtTitle(doubt), tone: "ask", text: doubt.text, marks: doubtMarks(doubt), buttons };
}

/** @type {(hint: Firing, doubt?: Doubt | null) => Scene} */
function hintScene(hint, doubt) {
  const scene = { ...firingScene(hint, `Hint: ${hint.rule}`), square: hint.moves[0]?.square };
  if (!doubt) return scene;
  if (!doubt.wrong.length) {
    const marks = [...(scene.marks ?? []), ...doubtMarks(doubt)];
    return { ...scene, note: doubt.text, marks, buttons: [liftButton(doubt.flags)] };
  }
  const marks = [...(scene.marks ?? []).filter(([kind]) => kind !== "reveal"), ...doubtMarks(doubt)];
  return { ...scene, title: doubtTitle(doubt), tone: "ask", marks, buttons: [liftButton(doubt.wrong)] };
}

/**
 * Return the scene for what the last request reported, if it reported anything.
 * @returns {Scene | null}
 */
function reportScene() {
  const last = state.firing?.derivation ? null : lastTurnScene();
  if (state.outcome) return gameOverScene();
  if (state.hint) return { ...hintScene(state.hint, state.doubt), isAnswer: true };
  if (state.doubt) return { ...doubtScene(state.doubt), isAnswer: true };
  const marks = marksAfter(last);
  if (state.paused) return { marks, title: "The engine has paused", text: state.paused };
  if (!state.stalled) return null;
  const note = "Make a move yourself, ask for a hint, or switch on more rules under Rules.";
  return { marks, printed: last?.printed, title: "The engine has stalled", tone: "ask", text: state.stalled, note };
}

/** @type {(iconName: string, label: string, onclick: () => unknown) => HTMLElement} */
function suggestion(iconName, label, onclick) {
  const made = dom.button(label, onclick, "suggestion");
  made.prepend(dom.icon(iconName));
  return made;
}

/** @returns {Scene} */
function welcomeScene() {
  const body = [
    suggestion("step", "Watch a rule make a move, and prove it", () => $("step").click()),
    suggestion("target", "Practise the patterns", () => screens.show("practice")),
    suggestion("open", "Analyse a game of your own", () => dom.find("[data-opens=open]", HTMLElement).click()),
  ];
  return { title: "Your move", text: "Choose a square to play, or try one of these.", body };
}

/** @returns {Scene} */
function startScene() {
  const note = state.comments.join("\n");
  if (!state.playable) {
    const text = "The mines of this board are not known, so you cannot play it.";
    return { title: "A position", text, note, buttons: [["Show the odds", () => switchOdds(true)]] };
  }
  const isFirstVisit = state.sheets.length === 1 && state.name === "Beginner" && !state.turns;
  if (isFirstVisit && currentScreen() === "play") return welcomeScene();
  const opened = state.start ? `No square was revealed yet, so (${state.start.join(", ")}) was opened for you. ` : "";
  return { title: "Your move", text: `${opened}Choose a square to play, or press Step to watch one rule fire.`, note };
}

/** @returns {Scene} */
function currentScene() {
  const extra = state.hint || state.doubt ? null : extraScenes.map((make) => make()).find(Boolean);
  const report = oddsComeFirst && odds ? null : (extra ?? reportScene());
  if (odds && !report && (oddsComeFirst || !state.firing)) {
    const lift = odds.warning && state.playable ? [liftButton(odds.wrong)] : [];
    const { buttons = [], ...scene } = oddsScene(odds);
    return { ...scene, buttons: [...lift, ...buttons, ["All reasons", () => emit("open-panel", "odds")]] };
  }
  const scene = report ?? lastTurnScene() ?? startScene();
  if (!odds || state.doubt) return scene;
  const advice = odds.warning || `${headline(odds)}. ${odds.summary}`;
  return { ...scene, note: scene.note ? `${scene.note} ${advice}` : advice };
}

/** Return the symbol of each square. A lost game also shows its mines and its wrong flags. */
function symbols() {
  if (state.outcome !== "lost") return state.board;
  const mines = new Set(state.mineIds);
  return Array.from(state.board, (symbol, square) => {
    if (square === state.loss?.square) return mines.has(square) ? "X" : "x";
    if (symbol === "F") return mines.has(square) ? "F" : "x";
    return mines.has(square) ? "m" : symbol;
  });
}

export function draw() {
  if (!isGameOnShow()) return;
  const { name, rows, cols, mines, cut, outcome, playable } = state;
  board.resize(state);
  const scene = currentScene();
  scene.printed = state.printed || scene.printed;
  scene.buttons = [...(scene.buttons ?? []), ...extraButtons.map((make) => make()).filter((made) => made !== null)];
  stage.setView({ name, rows, cols, mines, cut, outcome, symbols: symbols(), odds, scene, handlers });
  for (const id of ["engine", "step", "combinations", "hint"]) $button(id).disabled = !playable || Boolean(outcome);
  $button("odds").disabled = Boolean(outcome);
  $button("flagging").disabled = !playable;
  $button("undo").disabled = !state.canUndo;
  $button("redo").disabled = !state.canRedo;
}

// The player's clicks and keys.

/** @type {(action: "reveal" | "flag", square: Square) => void} */
function play(action, square) {
  if (!state.outcome) act(action, board.rowAndCol(square));
}

/** @param {Square} square */
const isHidden = (square) => "HF?".includes(state.board[square]);
/** @param {Square} square */
const flag = (square) => isHidden(square) && play("flag", square);

/**
 * Reveal the neighbours of a number. If it has the wrong count of flags, only flash them.
 * @param {Square} square
 */
function chord(square) {
  const number = state.board[square];
  if (!/[1-8]/.test(number) || state.outcome || !state.playable) return;
  const neighbours = board.around(square);
  const flags = neighbours.filter((other) => state.board[other] === "F").length;
  if (flags === Number(number)) return play("reveal", square);
  board.flash(neighbours.filter((other) => state.board[other] === "H"));
  stage.cue(`The ${number} at ${board.place(square)} has ${count(flags, "flag")} around it.`);
}

/** @param {Square} square */
function clickSquare(square) {
  const canReveal = state.board[square] === "H";
  if (!isHidden(square)) chord(square);
  else if (isOn("flagging") && state.playable && currentScreen() === "play") flag(square);
  else if (odds) explainSquare(odds, square, canReveal && state.playable ? secondClickReveals(square) : {});
  else if (canReveal && !wantsOdds()) play("reveal", square);
}

/** @type {(square: Square) => Scene} */
const secondClickReveals = (square) => ({
  note: "Choose the square again to reveal it.",
  click: (next) => (next === square ? play("reveal", square) : clickSquare(next)),
});

/** @type {Handlers} */
const handlers = {
  primary: clickSquare,
  secondary: flag,
  chord,
  key(key, square) {
    if (key === "f") flag(square);
    return key === "f";
  },
};

on("screen", () => (isGameOnShow() ? showState(state) : stopEngine()));
trustFlags.addEventListener("change", () => isGameOnShow() && switchOdds(true));
setOddsButton(Boolean(dom.recall("odds")));
speed.value = dom.recall("speed", localStorage) ?? speed.value;
speed.onchange = () => {
  dom.remember("speed", speed.value, localStorage);
  scheduleStep();
};
$("engine").onclick = () => (isOn("engine") ? stopEngine() : startEngine());
$("odds").onclick = () => switchOdds(!wantsOdds());
$("step").onclick = () => act("step", { derivations: showsDerivations() });
$("combinations").onclick = () => act("combinations");
$("undo").onclick = () => stopAndAct("undo");
$("redo").onclick = () => stopAndAct("redo");
$("flagging").onclick = () => {
  $("flagging").ariaPressed = String(!isOn("flagging"));
};
$("hint").onclick = () => {
  if (!state.stalled && !state.hint) stopEngine();
  act("hint");
};
