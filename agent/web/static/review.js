// The Review panel, which goes click by click through a replay or through the game that has just ended.

import * as api from "./api.js";
import { button, element, on, prose, showError } from "./dom.js";
import * as game from "./game.js";
import * as panels from "./panels.js";
import * as stage from "./stage.js";

/** @import { Judgement, Proof, Review, ReviewStep, State } from "./replies.js" */
/** @import { Scene } from "./stage.js" */

/** @type {Record<Judgement["kind"], string>} The words for each kind of click, from the worst to the best. */
const KINDS = {
  blunder: "a blunder",
  needless: "a needless guess",
  unjudged: "not judged",
  forced: "a forced guess",
  certain: "provably safe",
  first: "the first click",
};
const ACTIONS = { reveal: "Click", chord: "Chord", flag: "Flag" };
const WAS_SAFE = { classes: "set-ab", tag: "S", label: "was safe" };
const YOUR_CLICK = { classes: "review-click", tag: "✕", label: "your click" };
const FLAGS_NOTE = "The proof does not trust your flags. It treats flagged squares as unknown.";

/** @type {Review} */
let review;
/** @type {string | null} The game that `review` is about. */
let reviewedGame = null;
/** @type {string | null} The last game for which the panel could have opened by itself. */
let offeredGame = null;
let at = 0; // The index of the step that is shown. At the end of the game, it is the number of steps.
/** @type {Map<number, HTMLElement>} The rows of the list of guesses and mistakes, by step. */
const rows = new Map();

const body = element("div", "body");
const slider = Object.assign(element("input"), { type: "range", ariaLabel: "Place in the game" });
slider.oninput = () => goTo(slider.valueAsNumber);
const counter = element("span", "muted");
const previousClick = button("Previous click", () => goTo(at - 1));
const nextClick = button("Next click", () => goTo(at + 1));
const previousMistake = button("Previous mistake", () => goTo(mistakeBefore()));
const nextMistake = button("Next mistake", () => goTo(mistakeAfter()));

/** @param {State} state */
const gameId = ({ review: source, sheet, turn }) => source && `${sheet} ${source === "played" ? turn : source}`;
/** @type {(step: ReviewStep) => Judgement | undefined} */
const worst = ({ judged }) => Object.keys(KINDS).flatMap((kind) => judged.filter((each) => each.kind === kind))[0];
/** @param {ReviewStep} step */
const isMistake = ({ judged }) => judged.some(({ kind, hit }) => hit || kind === "blunder" || kind === "needless");
const mistakeBefore = () => review.steps.findLastIndex((step, index) => index < at && isMistake(step));
const mistakeAfter = () => review.steps.findIndex((step, index) => index > at && isMistake(step));

/** Return the board before the current step. At the end of a lost game, it also shows the mines. */
function currentSymbols() {
  const symbols = [...review.start];
  for (const { changes } of review.steps.slice(0, at)) {
    for (const [square, symbol] of changes) symbols[square] = symbol;
  }
  if (at < review.steps.length || !review.mines.length) return symbols.join("");
  const mines = new Set(review.mines);
  symbols.forEach((symbol, square) => {
    if (symbol === "H" && mines.has(square)) symbols[square] = "m";
    if (symbol === "F" && !mines.has(square)) symbols[square] = "x";
  });
  for (const { square, hit } of review.steps.at(-1)?.judged ?? []) if (hit) symbols[square] = "X";
  return symbols.join("");
}

/**
 * Return the scene of a step. `askedProofs` are given once the user has asked why its squares were safe.
 * @type {(step: ReviewStep, hasFlags: boolean, askedProofs?: Proof[]) => Scene}
 */
function stepScene(step, hasFlags, askedProofs) {
  const { click, judged, changes } = step;
  if (!click) return { title: "A move by a rule", marks: [["reasoned", changes.map(([square]) => square)]] };
  const title = `${ACTIONS[click.action]} at (${click.row}, ${click.col})`;
  const main = worst(step);
  if (!main) return { title, marks: [[YOUR_CLICK, [click.row * review.size.cols + click.col]]] };
  const worthTelling = judged.filter((each) => main.kind === "certain" || each.kind !== "certain");
  const proofs = askedProofs ?? (main.refuted.length ? main.refuted : main.missed);
  return {
    title: `${title}: ${KINDS[main.kind]}`,
    text: (askedProofs?.length ? askedProofs : worthTelling).map((each) => each.why).join(" "),
    note: proofs.length && hasFlags ? FLAGS_NOTE : "",
    proofs,
    marks: [
      ...stage.proofMarks(proofs),
      [WAS_SAFE, main.safe.filter((square) => !proofs.some((proof) => proof.squares.includes(square)))],
      ["best", main.best === null ? [] : [main.best]],
      [YOUR_CLICK, judged.map((each) => each.square)],
    ],
    buttons: main.kind === "certain" && !askedProofs ? [["Why?", () => showProof().catch(showError)]] : [],
  };
}

async function showProof() {
  const [step, askedAbout] = [at, review];
  const { proofs } = await api.get("review-proof", { step });
  if (at === step && review === askedAbout) goTo(step, proofs);
}

/** @type {(index: number, askedProofs?: Proof[]) => void} */
function goTo(index, askedProofs) {
  at = Math.min(Math.max(index, 0), review.steps.length);
  const [step, symbols] = [review.steps.at(at), currentSymbols()];
  /** @type {Scene} */
  const scene = step
    ? stepScene(step, symbols.includes("F"), askedProofs)
    : { title: "The end of the game", text: review.verdict };
  const buttons = scene.buttons ?? [];
  if (step && /\d/.test(symbols)) buttons.push(["Play from here", () => game.act("review-play", { step: at })]);
  buttons.push(["Close the review", () => stage.show(null)]);
  stage.show({ ...scene, buttons, board: { ...review.size, symbols } });
  updateControls();
}

function updateControls() {
  const { length } = review.steps;
  slider.max = String(length);
  slider.valueAsNumber = at;
  counter.textContent = at < length ? `${at + 1} of ${length}` : "The end";
  [previousClick.disabled, nextClick.disabled] = [at === 0, at === length];
  [previousMistake.disabled, nextMistake.disabled] = [mistakeBefore() < 0, mistakeAfter() < 0];
  for (const [index, row] of rows) row.ariaCurrent = String(index === at);
}

function fillPanel() {
  rows.clear();
  for (const [index, step] of review.steps.entries()) {
    const main = worst(step);
    if (!main || !(isMistake(step) || main.kind === "forced" || main.kind === "unjudged")) continue;
    const seconds = step.click?.seconds;
    const row = button("", () => goTo(index), `reason review-${isMistake(step) ? "mistake" : "guess"}`);
    row.append(
      element("span", "muted", seconds == null ? "" : `${seconds.toFixed(2)} s`),
      element("b", "", main.kind),
      element("span", "", ...prose(main.brief)),
    );
    rows.set(index, row);
  }
  const head = element(
    "div",
    "padded review",
    element("p", "review-verdict", ...prose(review.verdict)),
    ...review.cautions.map((caution) => element("p", "review-caution", caution)),
    element("p", "muted", [`${review.about}.`, ...review.summary].join(" ")),
    element("div", "review-moves", previousClick, nextClick, previousMistake, nextMistake),
    element("div", "row", slider, counter),
  );
  body.replaceChildren(head, ...rows.values());
}

/** A replay is shown at once, from its first click. A game that has just ended stays until a click is chosen. */
async function draw() {
  const { state } = game;
  const id = gameId(state);
  if (id === reviewedGame) return;
  reviewedGame = id;
  body.replaceChildren(element("p", "padded muted", "Reviewing the game…"));
  const found = await api.get("review").catch((error) => {
    reviewedGame = null;
    body.replaceChildren();
    throw error;
  });
  if (id !== reviewedGame) return;
  review = found;
  fillPanel();
  at = state.review === "replay" ? 0 : review.steps.length;
  if (state.review === "replay" && !state.turn && body.isConnected) goTo(at);
  else updateControls();
}

on("state", (state) => {
  const id = gameId(state);
  if (id !== reviewedGame) reviewedGame = null; // After Undo, a different game may end at the same turn.
  // If a rule ended the game, the user probably wants to see its firing and facts, so the panel stays closed.
  const isWanted = state.review === "replay" || (state.review === "played" && !state.firing);
  if (id !== offeredGame && isWanted) panels.open("review");
  offeredGame = id;
});

/** @type {panels.Panel} */
export const reviewPanel = { id: "review", title: "Review", body, draw, isAvailable: () => Boolean(game.state.review) };
