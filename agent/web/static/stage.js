// Draws the position on show: the board with its marks, the status line above it, and the card that explains it.

import * as board from "./board.js";
import { $, button, capitalised, count, currentScreen, element, icon, on, prose } from "./dom.js";
import { pagesOf } from "./proof.js";

/** @import { Handlers, Look, Mark } from "./board.js" */
/** @import { Edge, Odds, Proof, Square } from "./replies.js" */
/** @typedef {[label: string, onclick: () => unknown]} CardButton */

/**
 * @typedef {object} Scene What is said about the position, and what is marked on it.
 * @property {string} [title]
 * @property {"good" | "bad" | "ask"} [tone] The sign before the title.
 * @property {string} [lead] This is shown above `text`, and also above the caption of a proof.
 * @property {string} [text] The caption of a proof takes its place.
 * @property {Node[]} [body] These are shown under the text.
 * @property {string} [note] Less important text.
 * @property {string} [printed] What a rule printed.
 * @property {Mark[]} [marks] These are drawn with the proof too.
 * @property {Proof[]} [proofs] The user can go through these step by step.
 * @property {{ changed: Square[], marks: Mark[] }} [move] The move that the proofs led to. They are drawn on the
 *   board as it was before the move, and these marks on the board as it is now.
 * @property {Square} [square] The square in question.
 * @property {CardButton[]} [buttons]
 * @property {boolean} [isAnswer] It answers the user or asks them something, so `offer` does not hide it.
 * @property {(square: Square) => unknown} [click] Takes a left click on a square, in place of the view's handler.
 * @property {Handlers} [handlers] These replace all the view's handlers.
 */

/**
 * @typedef {object} Page A whole proof, or one of its steps.
 * @property {(Node | string)[]} text
 * @property {Mark[]} marks
 * @property {SVGElement[]} [shapes] These are drawn over the board. One unit is one square.
 * @property {Square[]} squares The board scrolls to these.
 * @property {string | null} [name] The pattern.
 */

/**
 * @typedef {object} View The board of the game, the puzzle or the editor, with its own scene.
 * @property {string} name
 * @property {number} rows
 * @property {number} cols
 * @property {number | null} mines
 * @property {Edge[]} cut
 * @property {string | string[]} symbols
 * @property {string} [badge] The words at the right end of the status line. By default, the outcome or the mines left.
 * @property {string | null} [outcome]
 * @property {(Odds & { marks: Mark[] }) | null} [odds]
 * @property {Scene} scene
 * @property {Handlers} handlers
 */

const RESULT = -1; // This is shown in place of a page: the board as it is now, with no proof on it.

/** @type {View} */
let view;
/** @type {Scene | null} A scene that is shown in place of the view's own. */
let overlay = null;
/** @type {Scene} */
let shown = {};
/** @type {Page[]} */
let pages = [];
let at = RESULT; // The index of the page that is shown.

/** @param {View} next */
export function setView(next) {
  view = next;
  draw();
}

/**
 * Show a scene in place of the view's own, until the next state or another panel. Null removes it.
 * @param {Scene | null} scene
 */
export function show(scene) {
  overlay = scene;
  if (view) draw();
}

/**
 * Show a scene that the user has not just asked for, unless it would hide an answer or a question.
 * @param {Scene} scene
 */
export function offer(scene) {
  if (!view.scene.isAnswer) show(scene);
}

/** Remove the scene that `show` gave, without drawing. */
export function dismiss() {
  overlay = null;
}

export const isShowingProof = () => at !== RESULT;
export const hasOdds = () => Boolean(view.odds);
export const squareInQuestion = () => shown.square ?? null;

/**
 * Say something for a moment, in the status line.
 * @param {string} text
 */
export function cue(text) {
  $("cue").textContent = text;
  $("cue").animate({ opacity: [1, 1, 1, 0] }, 2500);
}

function draw() {
  const scene = overlay ?? view.scene;
  if (scene !== shown) {
    pages = scene.proofs?.length ? pagesOf(scene.proofs) : [];
    // A proof would hide the odds, or the end of the game. With those, it is drawn only if the user has asked for it.
    at = pages.length && (!(view.odds || view.outcome) || overlay || scene.isAnswer) ? 0 : RESULT;
    shown = scene;
  }
  const page = at === RESULT ? null : pages[at];
  const odds = page ? null : view.odds;
  const marks = [
    ...(page ? page.marks : (scene.move?.marks ?? [])),
    ...((at < 1 && scene.marks) || []),
    ...((!overlay && odds?.marks) || []),
  ];
  board.resize(view);
  const { bySquare, legend } = board.combineMarks(marks);
  const hiddenAgain = new Set(page ? scene.move?.changed : []);
  board.draw((square) => {
    const plain = plainLook(view.symbols[square], hiddenAgain.has(square));
    const look = board.withMark(board.withOdds(plain, square, odds), bySquare.get(square));
    return view.cut.length ? { ...look, classes: look.classes + cutClasses(square) } : look;
  }, currentHandlers(hiddenAgain));
  board.layer.replaceChildren(...(page?.shapes ?? []));
  drawStatus(hiddenAgain);
  drawCard(scene, page, odds && !scene.marks?.length && !scene.move ? [...board.ODDS_LEGEND, ...legend] : legend);
  if (page) board.scrollTo(page.squares);
}

/** @type {(symbol: string, isHiddenAgain: boolean) => Look} */
function plainLook(symbol, isHiddenAgain) {
  const now = board.symbolLook(symbol);
  return isHiddenAgain ? { ...board.symbolLook("H"), label: `${now.label}, drawn as before the move` } : now;
}

/**
 * A move is made only on a square that looks as it is. No move is made during the steps of a proof.
 * @type {(hiddenAgain: Set<Square>) => Handlers}
 */
function currentHandlers(hiddenAgain) {
  if (at > 0) return { primary: () => turnTo(0) };
  const { primary, secondary, chord, key } = shown.handlers ?? view.handlers;
  /** @type {(handler: Handlers["primary"]) => Handlers["primary"]} */
  const guarded = (handler) => (square) => (hiddenAgain.has(square) ? turnTo(RESULT) : handler?.(square));
  return {
    primary: guarded(shown.click ?? primary),
    secondary: guarded(secondary),
    chord: guarded(chord),
    key: (pressed, square) => !hiddenAgain.has(square) && Boolean(key?.(pressed, square)),
  };
}

/** @param {Square} square */
function cutClasses(square) {
  const { row, col } = board.rowAndCol(square);
  const isAt = { top: row === 0, right: col === view.cols - 1, bottom: row === view.rows - 1, left: col === 0 };
  return view.cut.map((edge) => (isAt[edge] ? ` cut-${edge}` : "")).join("");
}

/** @param {Set<Square>} hiddenAgain */
function drawStatus(hiddenAgain) {
  const { name, rows, cols, mines, cut, symbols } = view;
  const outcome = hiddenAgain.size ? "" : (view.outcome ?? "");
  const flags = [...symbols].filter((symbol, square) => symbol === "F" && !hiddenAgain.has(square)).length;
  const left = mines === null || cut.length ? "" : `${count(mines - flags, "mine")} left`;
  const badge = view.badge ?? (capitalised(outcome) || left);
  const total = mines === null ? "total of mines not known" : count(mines, "mine");
  $("name").textContent = name;
  $("size").textContent = `${rows} × ${cols}, ${total}${cut.length ? `, cut off at the ${cut.join(", ")}` : ""}`;
  $("left").textContent = badge;
  $("left").className = `pill ${outcome}`;
  $("left").hidden = !badge;
}

/** @type {(scene: Scene, page: Page | null, legend: Look[]) => void} */
function drawCard(scene, page, legend) {
  const { lead = "", body = [], note = "" } = at < 1 ? scene : {};
  const focused = $("card").querySelector(":focus");
  $("card-sign").replaceChildren(...(scene.tone ? [icon(scene.tone)] : []));
  $("card-sign").className = scene.tone ?? "";
  $("card-title").textContent = scene.title ?? "";
  $("card-chip").textContent = page?.name ?? "";
  $("card-lead").replaceChildren(...(lead ? prose(lead) : []));
  $("card-text").replaceChildren(...(page?.text.length ? page.text : prose(scene.text ?? "")));
  $("card-body").replaceChildren(...body);
  $("card-note").replaceChildren(...(note ? prose(note) : []));
  $("card-printed").textContent = scene.printed ?? "";
  $("card-buttons").replaceChildren(...(scene.buttons ?? []).map(([label, onclick]) => button(label, onclick)));
  $("legend").replaceChildren(
    ...legend.map((look) => element("span", "", board.paint(element("div"), look), look.label)),
  );
  drawWalk();
  $("card").scrollTop = 0;
  if (focused) keepFocus(focused);
}

function drawWalk() {
  const steps = pages.length - 1;
  $("walk-on").hidden = steps < 1 || at === RESULT;
  $("walk-on").textContent = at < 1 ? "Show the steps" : at < steps ? "Next" : "Whole proof";
  $("walk-back").hidden = at < 1;
  $("walk-at").textContent = at < 1 ? "" : `${at} of ${steps}`;
  $("walk-result").hidden = !pages.length || !(shown.move?.changed.length || view.odds) || at > 0;
  $("walk-result").textContent = `Show the ${at === RESULT ? "proof" : view.odds ? "odds" : "result"}`;
}

/**
 * If the button that had the focus has gone, give the focus to one with the same label, or else to the card.
 * @param {Element} focused
 */
function keepFocus(focused) {
  if (focused.checkVisibility()) return;
  const buttons = [...$("card").querySelectorAll("button")].filter((each) => !each.hidden);
  (buttons.find((each) => each.textContent === focused.textContent) ?? $("card")).focus({ preventScroll: true });
}

/** @param {number} index */
function turnTo(index) {
  at = index;
  draw();
}

$("walk-back").onclick = () => at > 0 && turnTo(at - 1);
$("walk-on").onclick = () => pages.length && turnTo((at + 1) % pages.length);
$("walk-result").onclick = () => turnTo(at === RESULT ? 0 : RESULT);

// On a phone, the board gives up some of its height to a long card; see layout.css.
new ResizeObserver(() => {
  $("stage").style.setProperty("--words", `${$("words").offsetHeight}px`);
}).observe($("words"));

// Pointing at a "(row, col)" in the text highlights its square.
$("card").onmouseover = ({ target }) => {
  const place = target instanceof Element && target.className === "place" && target.textContent.match(/\d+/g);
  if (!place) return;
  board.highlight(board.at(Number(place[0]), Number(place[1])), false);
  target.addEventListener("mouseleave", () => board.highlight([], false), { once: true });
};
$("card").onmouseleave = () => board.highlight([], false);

on("screen", () => {
  dismiss();
  board.highlight([]);
});
on("point", (square) => {
  $("where").textContent = square === null ? "" : describe(square);
});

/** @param {Square} square */
function describe(square) {
  const risk = at === RESULT ? view.odds?.risks[square] : undefined;
  const id = currentScreen() === "rules" && `id ${square}`;
  const chance = risk !== undefined && board.riskLook(risk, view.odds?.estimated).label;
  return [board.place(square), id, chance].filter(Boolean).join(", ");
}
