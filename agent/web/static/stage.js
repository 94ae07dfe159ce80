// Draws a scene: the board with its marks, the status line above it, and the card of text below it.

import * as board from "./board.js";
import { $, button, count, element, on, prose } from "./dom.js";

/** @import { Handlers, Look, Mark } from "./board.js" */
/** @import { Edge, Firing, Odds, Premises, Proof, Square } from "./replies.js" */
/** @typedef {[label: string, onclick: () => unknown]} CardButton */

/**
 * @typedef {object} Scene
 * @property {string} [title]
 * @property {string} [text]
 * @property {string} [note] Less important text, which is shown under `text`.
 * @property {string} [printed] What a rule printed.
 * @property {Mark[]} [marks]
 * @property {Proof[]} [proofs] The user can go through these step by step.
 * @property {Square[]} [changed] These squares are drawn hidden again during the steps of the proofs.
 * @property {CardButton[]} [buttons]
 * @property {{ rows: number, cols: number, mines: number, symbols: string }} [board] Another board, only to look at.
 * @property {(square: Square) => unknown} [click] Takes a click on a square, in place of the view's handler.
 */

/**
 * @typedef {object} View The game's board or the editor's board, with its own scene.
 * @property {string} name
 * @property {number} rows
 * @property {number} cols
 * @property {number | null} mines
 * @property {Edge[]} cut
 * @property {string | string[]} symbols
 * @property {string} [badge] The words at the right end of the status line.
 * @property {string | null} [outcome]
 * @property {(Odds & { marks: Mark[] }) | null} [odds]
 * @property {Scene} scene
 * @property {Handlers} handlers
 */

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/**
 * Mark numbers with their letters. `all` is in the order that the text names them.
 * @type {(numbers: Square[], all?: Square[]) => Mark[]}
 */
function numberMarks(numbers, all = numbers) {
  if (all.length > LETTERS.length) return [["used", numbers]];
  return numbers.map((square) => {
    const tag = LETTERS[all.indexOf(square)];
    if (all.length <= 2) return [tag === "A" ? "usedA" : "usedB", [square]];
    return [{ classes: "used-a", tag, label: `number ${tag}`, legend: "numbers used, in order" }, [square]];
  });
}

/** @type {(a?: Square[], b?: Square[]) => Mark[]} */
export function overlapMarks(a = [], b = []) {
  return [
    ["a", a.filter((square) => !b.includes(square))],
    ["b", b.filter((square) => !a.includes(square))],
    ["both", a.filter((square) => b.includes(square))],
  ];
}

/** @type {(premises: Premises) => Mark[]} */
function premiseMarks({ numbers, sets }) {
  if (numbers.length > 2) return [...numberMarks(numbers), ["reasoned", new Set(sets.flat())]];
  return [...numberMarks(numbers), ...overlapMarks(sets[0], sets[1])];
}

/** @type {(conclusion: { mine: boolean | null, squares: Square[] }) => Mark} */
const conclusionMark = ({ mine, squares }) => [mine ? "flag" : "reveal", squares];

/** @type {(move: Firing["moves"][number]) => Mark} */
const moveMark = ({ square, action, certain, wrong }) => [wrong ? "hit" : certain ? action : "guess", [square]];

/** @type {(firing: Firing) => Mark[]} */
export function firingMarks(firing) {
  const premises = firing.asserted.length ? numberMarks(firing.numbers) : premiseMarks(firing);
  return [...premises, ["asserted", new Set(firing.asserted)], ...firing.moves.map(moveMark)];
}

/** @type {(proofs: Proof[]) => Premises} */
function premisesOf(proofs) {
  const [numbers, sets] = [proofs.flatMap((proof) => proof.numbers), proofs.flatMap((proof) => proof.sets)];
  const distinct = [...new Set(numbers)];
  return { numbers: distinct, sets: distinct.map((number) => sets[numbers.indexOf(number)]) };
}

/** @param {Proof[]} proofs */
export const proofMarks = (proofs) => [...premiseMarks(premisesOf(proofs)), ...proofs.map(conclusionMark)];

/**
 * Return the steps of some proofs. A number keeps its letter, and earlier conclusions stay marked.
 * @type {(proofs: Proof[]) => { why: string, first: Square, marks: () => Mark[] }[]}
 */
function stepsOf(proofs) {
  const { numbers } = premisesOf(proofs);
  return proofs.flatMap((proof, at) =>
    proof.steps.map((step) => {
      const isSettled = step.mine !== null && !step.supposedMines.length && !step.supposedSafe.length;
      return {
        why: step.why,
        first: step.squares[0],
        marks: () => [
          ...numberMarks(step.numbers, numbers),
          ["given", step.given],
          ["claimed", step.squares],
          ["supposedMine", step.supposedMines],
          ["supposedSafe", step.supposedSafe],
          ...proofs.slice(0, at).map(conclusionMark),
          ...(isSettled ? [conclusionMark(step)] : []),
        ],
      };
    }),
  );
}

/** @type {View} */
let view;
/** @type {Scene | null} A scene that is shown in place of the view's own. */
let overlay = null;
/** @type {Scene | null} */
let shown = null;
let steps = stepsOf([]);
let step = -1; // The step of the proof that is shown, or -1 for the whole proof.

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

/** Remove the scene that `show` gave, without drawing. */
export function dismiss() {
  overlay = null;
}

function draw() {
  const scene = overlay ?? view.scene;
  if (scene !== shown) [shown, steps, step] = [scene, stepsOf(scene.proofs ?? []), -1];
  /** @type {View} */
  const visible = scene.board ? { name: view.name, ...scene.board, cut: [], scene, handlers: {} } : view;
  const odds = step < 0 ? visible.odds : null;
  const marks = step < 0 ? [...(scene.marks ?? []), ...((!overlay && odds?.marks) || [])] : steps[step].marks();
  const { bySquare, legend } = board.combineMarks(marks);
  const hiddenAgain = new Set(step < 0 ? [] : scene.changed);
  board.resize(visible);
  board.draw(
    (square) => {
      const plain = board.symbolLook(hiddenAgain.has(square) ? "H" : visible.symbols[square]);
      const look = board.withMark(board.withOdds(plain, square, odds), bySquare.get(square));
      return visible.cut.length ? { ...look, classes: look.classes + cutClasses(visible, square) } : look;
    },
    { ...visible.handlers, ...(scene.click && { primary: scene.click }) },
  );
  drawStatus(visible);
  drawCard(scene, odds && !scene.marks?.length ? [...board.ODDS_LEGEND, ...legend] : legend);
}

/** @type {(view: View, square: Square) => string} */
function cutClasses({ rows, cols, cut }, square) {
  const { row, col } = board.rowAndCol(square);
  const isAt = { top: row === 0, right: col === cols - 1, bottom: row === rows - 1, left: col === 0 };
  return cut.map((edge) => (isAt[edge] ? ` cut-${edge}` : "")).join("");
}

/** @param {View} view */
function drawStatus({ name, rows, cols, mines, cut, badge = "", outcome }) {
  const total = mines === null ? "total of mines not known" : count(mines, "mine");
  $("name").textContent = name;
  $("size").textContent = `${rows} × ${cols}, ${total}${cut.length ? `, cut off at the ${cut.join(", ")}` : ""}`;
  $("left").textContent = badge;
  $("left").className = `pill ${outcome ?? ""}`;
  $("left").hidden = !badge;
}

/** @type {(scene: Scene, legend: Look[]) => void} */
function drawCard({ title = "", text = "", note = "", printed = "", buttons = [] }, legend) {
  $("card-title").textContent = title;
  $("card-text").replaceChildren(...prose(step < 0 ? text : steps[step].why));
  $("card-note").replaceChildren(...prose(step < 0 ? note : ""));
  $("card-printed").textContent = printed;
  $("card-buttons").replaceChildren(...buttons.map(([label, onclick]) => button(label, onclick)));
  $("legend").replaceChildren(
    ...legend.map((look) => element("span", "", board.paint(element("div"), look), look.label)),
  );
  $("walk").hidden = steps.length < 2;
  $("walk-back").hidden = step < 0;
  $("walk-at").textContent = step < 0 ? "" : `${step + 1} of ${steps.length}`;
  $("walk-on").textContent = step < 0 ? "Show the steps" : step < steps.length - 1 ? "Next" : "Whole proof";
  $("card").scrollTop = 0;
}

/** @param {1 | -1} direction */
function walkProof(direction) {
  if (steps.length < 2) return;
  step = step + direction < steps.length ? Math.max(step + direction, -1) : -1;
  draw();
  board.scrollTo(steps[step]?.first);
}

$("walk-back").onclick = () => walkProof(-1);
$("walk-on").onclick = () => walkProof(1);

// Pointing at a "(row, col)" in the text highlights its square.
$("card").onmouseover = ({ target }) => {
  const place = target instanceof Element && target.className === "place" && target.textContent.match(/\d+/g);
  board.highlight(place ? board.at(Number(place[0]), Number(place[1])) : [], false);
};
$("card").onmouseleave = () => board.highlight([]);

on("point", (square) => {
  $("where").textContent = square === null ? "" : describe(square);
});

/** @param {Square} square */
function describe(square) {
  const risk = shown?.board ? undefined : view.odds?.risks[square];
  const chance = risk === undefined ? "" : `, ${board.riskLook(risk, view.odds?.estimated).label}`;
  return `${board.place(square)}, id ${square}${chance}`;
}
