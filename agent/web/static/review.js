// The Review panel, which goes click by click through a replay or through the game that has just ended.
// The server puts each click on show as a board of its own, so every control acts on that position.

import * as api from "./api.js";
import * as board from "./board.js";
import { $, $button, button, currentScreen, element, icon, on, prose, showError } from "./dom.js";
import * as game from "./game.js";
import * as panels from "./panels.js";
import { practiseMistakes } from "./practice.js";
import * as stage from "./stage.js";

/** @import { Judgement, Proof, Review, ReviewStep } from "./replies.js" */
/** @import { Scene } from "./stage.js" */

/** @type {Record<Judgement["label"], string>} The words for each kind of click, from the worst to the best. */
const LABELS = {
  blunder: "a blunder",
  needless: "a needless guess",
  poor: "a poor guess",
  unjudged: "not judged",
  unavoidable: "an unavoidable guess",
  forced: "a forced guess",
  certain: "provably safe",
  first: "the first click",
};
const ACTIONS = { reveal: "Click", chord: "Chord", flag: "Flag" };
const YOUR_CLICK = { classes: "review-click", label: "your click" };

/** @type {Review | null} This is null while the review is being made. */
let review = null;
/** @type {string | undefined} The game that `review` is about. */
let reviewedGame;
/** @type {string | undefined} The last game for which the panel could have opened by itself. */
let offeredGame;
/** @type {Promise<void>} */
let loading;
let at = 0; // The index of the step that was last chosen. At the end of the game, it is the number of steps.
let isMoving = false; // This is true while the server puts a step on show.
/** @type {Proof[] | null} Why the squares of the step on show were safe, once the user has asked. */
let askedProofs = null;
/** @type {Map<number, HTMLElement>} The rows of the list of guesses and mistakes, by step. */
const rows = new Map();

const body = element("div", "body");
const slider = Object.assign(element("input"), { type: "range", ariaLabel: "Place in the game" });
slider.oninput = () => goTo(slider.valueAsNumber);
const previousMistake = mistakeButton("Previous mistake", () => mistakeBefore());
const nextMistake = mistakeButton("Next mistake", () => mistakeAfter());
previousMistake.prepend(icon("back"));
nextMistake.append(icon("next"));

/** @type {(label: string, findStep: () => number) => HTMLButtonElement} */
function mistakeButton(label, findStep) {
  function onclick() {
    const row = rows.get(findStep());
    row?.parentElement?.scrollTo({ top: row.offsetTop });
    goTo(findStep());
  }
  return Object.assign(button("Mistake", onclick, "quiet"), { ariaLabel: label, title: label });
}

const stepOnShow = () => game.state.reviewed?.step ?? null;
const steps = () => review?.steps ?? [];
/** @type {(step: ReviewStep) => Judgement | undefined} */
const worst = ({ judged }) => Object.keys(LABELS).flatMap((label) => judged.filter((each) => each.label === label))[0];
/** @param {ReviewStep} step */
function isMistake({ judged, moments }) {
  return judged.some(({ fault }) => fault) || moments.some(({ label }) => label === "wrong flag");
}
const mistakeBefore = () => steps().findLastIndex((step, index) => index < at && isMistake(step));
const mistakeAfter = () => steps().findIndex((step, index) => index > at && isMistake(step));

/** @type {(step: ReviewStep) => Scene} */
function stepScene(step) {
  const { click, judged, moments, changes } = step;
  if (!click) return { title: "A move by a rule", marks: [["reasoned", changes.map(([square]) => square)]] };
  const main = worst(step);
  const worthTelling = judged.filter((each) => each === main || each.kind !== "certain");
  const lessons = [askedProofs, main?.refuted, main?.missed, ...moments.map(({ proofs }) => proofs)];
  const proofs = lessons.find((each) => each?.length) ?? [];
  const proven = proofs.flatMap((proof) => proof.squares);
  const alsoSafe = main?.safe.filter((square) => !proven.includes(square) && !/\d/.test(game.state.board[square]));
  const isLoss = judged.some(({ hit }) => hit);
  return {
    title: `${ACTIONS[click.action]} at (${click.row}, ${click.col})${main ? `: ${LABELS[main.label]}` : ""}`,
    tone: isMistake(step) ? "bad" : main?.kind === "certain" ? "good" : undefined,
    lead: [...worthTelling, ...moments].map(({ lead }) => lead).join(" "),
    note: isLoss ? "This click lost the game." : "",
    proofs,
    square: main?.square,
    marks: [
      ["reveal", (main?.fault && alsoSafe) || []],
      ["best", main?.label === "poor" && main.best !== null ? [main.best] : []],
      [YOUR_CLICK, main ? judged.map((each) => each.square) : board.at(click.row, click.col)],
    ],
    buttons: main?.kind === "certain" && !proofs.length ? [["Why?", () => showProof().catch(showError)]] : [],
  };
}

game.extraScenes.push(() => {
  const index = stepOnShow();
  if (index === null || !review || game.state.reviewed?.game !== reviewedGame) return null;
  const step = review.steps.at(index);
  const scene = step ? stepScene(step) : { title: "The end of the game", text: review.verdict };
  const before = game.state.sheets[game.state.sheets.findIndex(({ id }) => id === game.state.sheet) - 1];
  /** @type {Scene["buttons"]} */
  const close = before ? [["Close the review", () => game.act("goto", { sheet: before.id })]] : [];
  return { ...scene, buttons: [...(scene.buttons ?? []), ...close] };
});

async function showProof() {
  const { sheet } = game.state;
  const { proofs } = await api.get("review-proof", { step: stepOnShow() });
  if (sheet !== game.state.sheet) return;
  askedProofs = proofs;
  game.draw();
}

/**
 * Put a step on show. While the slider is dragged, the steps in between are left out.
 * @param {number} index
 */
async function goTo(index) {
  at = Math.min(Math.max(index, 0), steps().length);
  if (isMoving || !review) return;
  isMoving = true;
  let isAccepted = true;
  while (isAccepted && stepOnShow() !== at) isAccepted = await game.stopAndAct("review-show", { step: at });
  isMoving = false;
  updateControls();
  const click = steps().at(at)?.click;
  if (click && !stage.isShowingProof()) board.scrollTo(board.at(click.row, click.col));
}

function updateControls() {
  const { length } = steps();
  const isOnShow = stepOnShow() !== null;
  if (!isMoving) at = stepOnShow() ?? at;
  slider.max = String(length);
  slider.valueAsNumber = at;
  slider.ariaValueText = at < length ? `Click ${at + 1} of ${length}` : "The end";
  $("undo").hidden = $("redo").hidden = isOnShow;
  $("previous-click").hidden = $("next-click").hidden = !isOnShow;
  $button("previous-click").disabled = !isOnShow || at === 0;
  $button("next-click").disabled = !isOnShow || at === length;
  [previousMistake.disabled, nextMistake.disabled] = [mistakeBefore() < 0, mistakeAfter() < 0];
  for (const [index, row] of rows) row.ariaCurrent = String(isOnShow && index === at);
}

/** @param {Review} review */
function fillPanel(review) {
  rows.clear();
  for (const [index, step] of review.steps.entries()) {
    const main = worst(step);
    const isGuess = main && main.kind !== "certain" && main.kind !== "first";
    const [label, words] = isGuess ? [main.label, main.brief] : [step.moments[0]?.label, step.moments[0]?.lead];
    if (!label) continue;
    const seconds = step.click?.seconds;
    const row = button("", () => goTo(index), `reason review-${isMistake(step) ? "mistake" : "guess"}`);
    row.append(
      element("b", "", label),
      element("span", "muted", `click ${index + 1}${seconds == null ? "" : `, at ${seconds.toFixed(1)} s`}`),
      element("span", "", ...prose(words)),
    );
    rows.set(index, row);
  }
  const hasFaults = review.steps.some(({ judged }) => judged.some(({ fault }) => fault));
  const head = element(
    "div",
    "padded review",
    element("p", "review-verdict", ...prose(review.verdict)),
    ...review.cautions.map((caution) => element("p", "review-caution", caution)),
    ...(hasFaults ? [button("Practise your mistakes", () => practiseMistakes().catch(showError), "soft")] : []),
  );
  const summary = element("p", "padded review muted", [`${review.about}.`, ...review.summary].join(" "));
  const list = Object.assign(element("div", "list", head, ...rows.values(), summary), { tabIndex: 0 });
  // The controls are at the bottom, where they stay still while the card above changes its height.
  body.replaceChildren(list, element("div", "pager review-controls", previousMistake, slider, nextMistake));
}

/** Fetch the review of the game, unless it is here or on its way. */
function load() {
  const id = game.state.reviewed?.game;
  if (id === reviewedGame) return loading;
  [reviewedGame, review] = [id, null];
  body.replaceChildren(element("p", "padded muted", "Reviewing the game…"));
  loading = api.get("review").then(
    (found) => {
      if (id !== reviewedGame) return;
      [review, at] = [found, found.steps.length];
      fillPanel(found);
      updateControls();
      if (stepOnShow() !== null) game.draw();
    },
    (error) => {
      reviewedGame = undefined;
      body.replaceChildren();
      throw error;
    },
  );
  return loading;
}

/** A lost replay opens at the click that lost it, and any other at its end. */
async function openReplay() {
  await load();
  const isLost = steps()
    .at(-1)
    ?.judged.some(({ hit }) => hit);
  await goTo(steps().length - (isLost ? 1 : 0));
}

on("state", async ({ review: source, reviewed, firing, turns }) => {
  const isAnotherGame = reviewed?.game !== offeredGame;
  offeredGame = reviewed?.game;
  if (offeredGame !== reviewedGame) [reviewedGame, review] = [undefined, null]; // After Undo, an id may be used again.
  askedProofs = null;
  updateControls();
  // If a rule ended the game, the user probably wants to see its firing and facts, so the panel stays closed.
  const isWanted = source === "replay" || (source === "played" && !firing);
  if (isAnotherGame && isWanted && currentScreen() === "play") panels.open("review");
  if (stepOnShow() !== null) await load().catch(showError);
  else if (isAnotherGame && source === "replay" && !turns) await openReplay().catch(showError);
});

$("previous-click").onclick = () => goTo(at - 1);
$("next-click").onclick = () => goTo(at + 1);

/** @type {panels.Panel} */
export const reviewPanel = {
  id: "review",
  title: "Review",
  uses: ["play"],
  body,
  draw: load,
  isAvailable: () => Boolean(game.state.review),
};
