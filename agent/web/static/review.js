// The Review panel: a replay or the game just played, click by click. review.py judges it.

import { announce, button, element, prose } from "./dom.js";
import * as page from "./page.js";

const TITLES = {
  first: "the first click",
  certain: "provably safe",
  forced: "a forced guess",
  needless: "a needless guess",
  blunder: "a blunder",
  unjudged: "not judged",
};
const WORST_FIRST = ["blunder", "needless", "unjudged", "forced", "certain", "first"];
const MISTAKES = ["blunder", "needless"];
const WAS_SAFE = { classes: "set-ab", tag: "S", label: "was safe" };
const YOUR_CLICK = { classes: "review-click", tag: "✕", label: "your click" };

let review = null;
let reviewed = null; // which game that is of
let at = 0; // the step about to be made, or their number for the end
let controls = null;

const gameOf = ({ review: source, sheet, turn }) => source && `${sheet} ${source === "played" ? turn : source}`;
const worst = ({ judged }) => WORST_FIRST.flatMap((kind) => judged.filter((each) => each.kind === kind))[0];
const isMistake = (step) => step.judged.some((each) => MISTAKES.includes(each.kind) || each.hit);
const isListed = (step) => isMistake(step) || ["forced", "unjudged"].includes(worst(step)?.kind);
const mistakeBefore = () => review.steps.findLastIndex((step, index) => index < at && isMistake(step));
const mistakeAfter = () => review.steps.findIndex((step, index) => index > at && isMistake(step));
const time = (click) => (click.seconds === null ? "" : `${click.seconds.toFixed(2)} s`);

function boardBefore(index) {
  const symbols = [...review.start];
  for (const { changes } of review.steps.slice(0, index)) {
    for (const [square, symbol] of changes) symbols[square] = symbol;
  }
  return symbols;
}

function endScene() {
  const symbols = boardBefore(review.steps.length);
  if (review.mines.length) {
    const mines = new Set(review.mines);
    symbols.forEach((symbol, square) => {
      if (symbol === "H" && mines.has(square)) symbols[square] = "m";
      if (symbol === "F" && !mines.has(square)) symbols[square] = "x";
    });
    for (const { square, hit } of review.steps.at(-1).judged) if (hit) symbols[square] = "X";
  }
  return { symbols, title: "The end of the game", text: review.verdict };
}

function stepScene(step, proofs) {
  const { click, judged, changes } = step;
  const symbols = boardBefore(at);
  const main = worst(step);
  if (!click) return { symbols, title: "A rule's move", marks: [["reasoned", changes.map(([square]) => square)]] };
  const did = `${{ reveal: "Click", chord: "Chord", flag: "Flag" }[click.action]} at (${click.row}, ${click.col})`;
  if (!main) return { symbols, title: did, marks: [[YOUR_CLICK, [click.row * review.size.cols + click.col]]] };
  const told = judged.filter((each) => main.kind === "certain" || each.kind !== "certain");
  const shown = proofs ?? (main.refuted.length ? main.refuted : main.missed);
  const others = main.safe.filter((square) => !shown.some((proof) => proof.squares.includes(square)));
  return {
    symbols,
    title: `${did}: ${TITLES[main.kind]}`,
    text: (proofs?.length ? proofs : told).map((each) => each.why).join(" "),
    note: shown.length && symbols.includes("F") ? "The proof takes no flag on trust: it counts them as unknowns." : "",
    proofs: shown,
    marks: [
      ...page.proofMarks(shown),
      [WAS_SAFE, others],
      ["best", main.best === null ? [] : [main.best]],
      [YOUR_CLICK, judged.map((each) => each.square)],
    ],
    buttons: main.kind === "certain" && !proofs ? [["Why?", prove]] : [],
  };
}

async function prove() {
  const [step, game] = [at, review];
  try {
    const { proofs } = await page.get("review-proof", { step });
    if (at === step && review === game) go(step, proofs);
  } catch (error) {
    announce(error.message);
  }
}

function go(index, proofs = null) {
  at = Math.min(Math.max(index, 0), review.steps.length);
  const { symbols, ...scene } = at < review.steps.length ? stepScene(review.steps[at], proofs) : endScene();
  const canPlay = at < review.steps.length && symbols.some((symbol) => /\d/.test(symbol));
  const play = canPlay ? [["Play from here", () => page.act("review-play", { step: at })]] : [];
  const buttons = [...(scene.buttons ?? []), ...play, ["Close the review", () => page.show(null)]];
  page.show({ ...scene, buttons, board: { ...review.size, board: symbols.join("") } });
  update();
}

function update() {
  const { slider, where, back, on, earlier, later, rows } = controls;
  const { length } = review.steps;
  slider.value = at;
  where.textContent = at < length ? `${at + 1} of ${length}` : "The end";
  [back.disabled, on.disabled] = [at === 0, at === length];
  [earlier.disabled, later.disabled] = [mistakeBefore() < 0, mistakeAfter() < 0];
  for (const [index, row] of rows) row.ariaCurrent = String(index === at);
}

function rowOf(step, index) {
  const main = worst(step);
  const row = button("", () => go(index), `reason review-${isMistake(step) ? "mistake" : "guess"}`);
  row.append(element("span", "muted", time(step.click)), element("b", "", main.kind), element("span", "", ...prose(main.brief)));
  return row;
}

function fill(body) {
  const slider = Object.assign(element("input"), { type: "range", min: 0, max: review.steps.length, ariaLabel: "Click of the game" });
  slider.oninput = () => go(Number(slider.value));
  controls = {
    slider,
    where: element("span", "muted"),
    back: button("Previous click", () => go(at - 1)),
    on: button("Next click", () => go(at + 1)),
    earlier: button("Previous mistake", () => go(mistakeBefore())),
    later: button("Next mistake", () => go(mistakeAfter())),
    rows: review.steps.flatMap((step, index) => (isListed(step) ? [[index, rowOf(step, index)]] : [])),
  };
  const { where, back, on, earlier, later, rows } = controls;
  const head = element(
    "div",
    "padded review",
    element("p", "review-verdict", ...prose(review.verdict)),
    ...review.cautions.map((caution) => element("p", "review-caution", caution)),
    element("p", "muted", [`${review.about}.`, ...review.summary].join(" ")),
    element("div", "review-moves", back, on, earlier, later),
    element("div", "row", slider, where),
  );
  body.replaceChildren(head, ...rows.map(([, row]) => row));
}

// A replay takes the board at once. A game just played stays on show until a click is chosen.
async function draw(body, state) {
  const game = gameOf(state);
  if (game === reviewed) return;
  reviewed = game;
  body.replaceChildren(element("p", "padded muted", "Reviewing the game…"));
  try {
    const found = await page.get("review");
    if (game !== reviewed) return;
    review = found;
  } catch (error) {
    reviewed = null;
    body.replaceChildren();
    throw error;
  }
  fill(body);
  at = state.review === "replay" ? 0 : review.steps.length;
  if (state.review === "replay" && !state.turn && body.isConnected) go(at);
  else update();
}

let offered = null;
page.on("state", (state) => {
  const game = gameOf(state);
  if (game !== reviewed) reviewed = null; // Undo and another ending may come to the same turn
  // After a rule has ended the game, its firing and facts are what there is to look at.
  const isWanted = state.review === "replay" || (state.review === "played" && !state.firing);
  if (game && game !== offered && isWanted) page.openPanel("review");
  offered = game;
});

page.addPanel({ id: "review", title: "Review", when: (state) => Boolean(state.review), draw });
