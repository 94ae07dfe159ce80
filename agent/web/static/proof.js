// Draws proofs: boxes and letters over the board, and captions whose letters light their squares.

import * as board from "./board.js";
import { count, element, prose, svg } from "./dom.js";

/** @import { Look, Mark } from "./board.js" */
/** @import { Proof } from "./replies.js" */
/** @import { Page } from "./stage.js" */

const UNITS_IN_A_SQUARE = 32;
const MOST_LISTED = 4; // More proofs than this would not fit on the card together.
const MOST_LETTERS = 120; // In that list, a longer reason gives way to its conclusion.
const MOST_SENTENCES = 2; // A longer caption is split into steps.

const SAFE = { classes: "proved", label: "safe" };
const MINE = { classes: "proved proved-mine", label: "mine" };
const IGNORED = { classes: "hidden ignored", label: "flag that the proof ignores" };
const EARLIER_SAFE = { classes: "proved earlier", label: "safe by another step" };
const EARLIER_MINE = { classes: "proved proved-mine earlier", label: "mine by another step" };

/**
 * Return a page for the whole argument, and then one for each step. Each proof may use those before it.
 * @type {(proofs: Proof[]) => Page[]}
 */
export function pagesOf(proofs) {
  const steps = proofs.flatMap(stepsOf);
  return [overview(proofs), ...(steps.length > 1 ? steps : [])];
}

/**
 * Draw the proof with the most numbers, and mark what the others conclude.
 * @type {(proofs: Proof[]) => Page}
 */
function overview(proofs) {
  const main = proofs.reduce((most, proof) => (proof.numbers.length > most.numbers.length ? proof : most));
  const page = pageOf(main);
  if (proofs.length === 1) return main.caption ? page : { ...page, text: [] };
  const boxed = Object.values(main.letters).flatMap(({ squares }) => squares);
  const marked = new Set([...boxed, ...main.squares, ...main.earlierMines, ...main.earlierSafe]);
  for (const { mine, squares } of proofs) {
    page.marks.push([mine ? EARLIER_MINE : EARLIER_SAFE, squares.filter((square) => !marked.has(square))]);
  }
  if (proofs.length > MOST_LISTED) {
    const note = `This is the hardest of ${proofs.length} moves. “Show the steps” gives them all, in order.`;
    return { ...page, text: [...page.text, element("span", "proof-note", note)] };
  }
  const lines = proofs.map((proof, at) => {
    const words = proof === main ? page.text : prose(briefly(proof));
    return element("span", proof === main ? "proof-line" : "proof-line proof-note", `Step ${at + 1}: `, ...words);
  });
  return { ...page, text: lines };
}

/** @param {Proof} proof */
function briefly({ why, squares, mine }) {
  if (why.length <= MOST_LETTERS || !squares.length) return why;
  if (squares.length === 1) return `${board.place(squares[0])} is ${mine ? "a mine" : "safe"}.`;
  return `${count(squares.length, "more square")} are ${mine ? "mines" : "safe"}.`;
}

/**
 * A long proof is built up one sentence at a time.
 * @type {(proof: Proof) => Page[]}
 */
function stepsOf(proof) {
  const { steps } = proof;
  if (steps.length <= MOST_SENTENCES) return [pageOf(proof)];
  return steps.map(({ caption }, at) => {
    const letters = steps.slice(0, at + 1).flatMap((step) => step.letters);
    return pageOf({ ...proof, caption, squares: at === steps.length - 1 ? proof.squares : [] }, letters);
  });
}

/** @type {(proof: Proof, letters?: string[]) => Page} Only these letters are drawn. */
function pageOf(proof, letters = Object.keys(proof.letters)) {
  const named = Object.entries(proof.letters).filter(([letter]) => letters.includes(letter));
  const shapes = proof.shapes
    .filter(([letter]) => letters.includes(letter))
    .flatMap(([, drawn]) => drawn.map(([tag, attributes, text]) => svg(tag, attributes, text)));
  /** @type {Mark[]} */
  const marks = named.map(([letter, { squares }]) => [lookOf(letter), squares]);
  marks.push([proof.mine ? MINE : SAFE, proof.squares]);
  marks.push([EARLIER_MINE, proof.earlierMines], [EARLIER_SAFE, proof.earlierSafe], [IGNORED, proof.ignored]);
  const kind = proof.numbers.length > 2 ? "proof hard" : "proof";
  return {
    name: proof.caption ? proof.title : null,
    text: proof.caption ? captionOf(proof) : prose(proof.why),
    marks,
    shapes: [svg("g", { class: kind, transform: `scale(${1 / UNITS_IN_A_SQUARE})` }, ...shapes)],
    squares: [...proof.squares, ...named.flatMap(([, { squares }]) => squares)],
  };
}

/** @type {(letter: string) => Look} This gives a screen reader, and the legend, what the shapes show. */
function lookOf(letter) {
  return letter === letter.toUpperCase()
    ? { classes: "lettered", text: "A:n", label: `number ${letter}`, legend: "needs n more mines" }
    : { classes: "boxed", text: "a: n", label: `box ${letter}`, legend: "holds n mines" };
}

/** @param {Proof} proof */
function captionOf({ caption, letters }) {
  return caption.split(/\{(\w+)\}/).map((part, at) => {
    if (at % 2 === 0) return part;
    const { squares, ink } = letters[part];
    const node = element("span", "letter", part);
    node.style.background = ink;
    board.highlightOnHover(node, squares);
    return node;
  });
}
