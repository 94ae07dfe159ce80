// The board with the status line above it and the card of words below. It draws a scene:
//
//   title, text, note   the card's words; `printed` is what a rule printed
//   marks               pairs of a kind and its squares (see looks.js)
//   proofs              to go through step by step, with the `changed` squares hidden again
//   buttons             pairs of a label and what it does
//   board               another board to draw, which cannot be played
//   click               takes a click on a square

import * as board from "./board.js";
import { $, button, count, element, prose } from "./dom.js";
import { on } from "./dom.js";
import { ODDS_LEGEND, marked, marksOf, plain, riskLook, withOdds } from "./board.js";

// The marks of a firing, of some proofs, and of each of their steps.

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

// `all` are in the order that the words name them, and a number keeps its letter in every step.
function lettered(numbers, all) {
  if (all.length > LETTERS.length) return [["used", numbers]];
  return numbers.map((square) => {
    const tag = LETTERS[all.indexOf(square)];
    const own = { classes: "used-a", tag, label: `number ${tag}`, legend: "numbers, as they are named" };
    return [all.length <= 2 ? `used${tag}` : own, [square]];
  });
}

function grounds(numbers, sets) {
  if (numbers.length > 2) return [...lettered(numbers, numbers), ["reasoned", new Set(sets.flat())]];
  const [a = [], b = []] = sets;
  return [
    ...lettered(numbers, numbers),
    ["a", a.filter((square) => !b.includes(square))],
    ["b", b.filter((square) => !a.includes(square))],
    ["both", a.filter((square) => b.includes(square))],
  ];
}

const verdict = ({ mine, squares }) => [mine ? "flag" : "reveal", squares];

export function firingMarks({ numbers, sets, moves, asserted }) {
  const kind = (move) => (move.wrong ? "hit" : move.certain ? move.action : "guess");
  const used = asserted.length ? lettered(numbers, numbers) : grounds(numbers, sets);
  return [...used, ["asserted", new Set(asserted)], ...moves.map((move) => [kind(move), [move.square]])];
}

const numbersOf = (proofs) => [...new Set(proofs.flatMap((proof) => proof.numbers))];

export function proofMarks(proofs) {
  const numbers = numbersOf(proofs);
  const sets = new Map(proofs.flatMap((proof) => proof.numbers.map((n, at) => [n, proof.sets[at]])).reverse());
  return [
    ...grounds(
      numbers,
      numbers.map((square) => sets.get(square)),
    ),
    ...proofs.map(verdict),
  ];
}

// Each has its words, and gives its marks: what earlier proofs settled stays marked.
export function stepsOf(proofs) {
  const numbers = numbersOf(proofs);
  return proofs.flatMap((proof, at) =>
    proof.steps.map((step) => ({
      why: step.why,
      first: step.squares[0],
      marks: () => [
        ...lettered(step.numbers, numbers),
        ["given", step.given],
        ["claimed", step.squares],
        ["supposedMine", step.supposedMines],
        ["supposedSafe", step.supposedSafe],
        ...proofs.slice(0, at).map(verdict),
        ...(step.mine === null || step.supposedMines.length + step.supposedSafe.length ? [] : [verdict(step)]),
      ],
    })),
  );
}

let view = null; // the game's or the editor's: size, name, pill, look(square), odds, scene, handlers
let guest = null; // a scene in place of the view's own
let steps = [];
let step = -1;
let shown = null;

export function present(next) {
  view = next;
  draw();
}

export function show(scene) {
  guest = scene;
  if (view) draw();
}

export function dismiss() {
  guest = null;
}

function viewOf({ board: symbols, ...size }) {
  return { name: view.name, mines: view.mines, ...size, pill: "", look: (square) => plain(symbols[square]) };
}

function draw() {
  const scene = guest ?? view.scene;
  if (scene !== shown) [shown, steps, step] = [scene, stepsOf(scene.proofs ?? []), -1];
  const on = scene.board ? viewOf(scene.board) : view;
  const odds = step < 0 ? on.odds : null;
  const pairs = step < 0 ? [...(scene.marks ?? []), ...((!guest && odds?.marks) || [])] : steps[step].marks();
  const { marks, legend } = marksOf(pairs);
  const before = new Set(step < 0 ? [] : scene.changed);
  board.draw(on, (square) => {
    const look = marked(withOdds(before.has(square) ? plain("H") : on.look(square), square, odds), marks.get(square));
    return on.cut?.length ? { ...look, classes: look.classes + cutClasses(on, square) } : look;
  });
  const nothing = () => {};
  const handlers = scene.board ? { primary: nothing, secondary: nothing, chord: nothing, key: nothing } : view.handlers;
  Object.assign(board.handlers, handlers, scene.click && { primary: scene.click });
  drawStatus(on);
  drawCard(scene, odds && !scene.marks?.length ? [...ODDS_LEGEND, ...legend] : legend);
}

function cutClasses({ rows, cols, cut }, square) {
  const [row, col] = [Math.floor(square / cols), square % cols];
  const at = { top: row === 0, right: col === cols - 1, bottom: row === rows - 1, left: col === 0 };
  return cut.map((edge) => (at[edge] ? ` cut-${edge}` : "")).join("");
}

function drawStatus({ name, rows, cols, mines, cut, pill, outcome }) {
  const total = mines === null ? "no total of mines" : count(mines, "mine");
  $("name").textContent = name;
  $("size").textContent = `${rows} × ${cols}, ${total}${cut?.length ? `, cut at the ${cut.join(", ")}` : ""}`;
  $("left").textContent = pill;
  $("left").className = `pill ${outcome ?? ""}`;
  $("left").hidden = !pill;
}

function drawCard({ title = "", text = "", note = "", printed = "", buttons = [] }, legend) {
  $("card-title").textContent = title;
  $("card-text").replaceChildren(...prose(step < 0 ? text : steps[step].why));
  $("card-note").replaceChildren(...prose(step < 0 ? note : ""));
  $("card-printed").textContent = printed;
  $("card-buttons").replaceChildren(...buttons.map(([label, act]) => button(label, act)));
  $("legend").replaceChildren(
    ...legend.map((look) => element("span", "", board.paint(element("div"), look), look.label)),
  );
  $("walk").hidden = steps.length < 2;
  $("walk-back").hidden = step < 0;
  $("walk-at").textContent = step < 0 ? "" : `${step + 1} of ${steps.length}`;
  $("walk-on").textContent = step < 0 ? "Show the steps" : step < steps.length - 1 ? "Next" : "Whole proof";
  $("card").scrollTop = 0;
}

function walk(by) {
  if (steps.length < 2) return;
  step = step + by < steps.length ? Math.max(step + by, -1) : -1;
  draw();
  board.bringIntoView(steps[step]?.first);
}

$("walk-back").onclick = () => walk(-1);
$("walk-on").onclick = () => walk(1);

// Pointing at a place in the words lights its square.
$("card").onmouseover = ({ target }) => {
  const place = target.className === "place" && target.textContent.match(/\d+/g).map(Number);
  board.light(place ? [board.idOf(...place)] : [], false);
};
$("card").onmouseleave = () => board.light([]);

on("point", (square) => {
  const risk = shown?.board ? undefined : view.odds?.risks[square];
  const chance = risk === undefined ? "" : `, ${riskLook(risk, view.odds.estimated).label}`;
  $("where").textContent = square === null ? "" : `${board.place(square)}, id ${square}${chance}`;
});
