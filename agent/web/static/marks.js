// The marks that show a firing or a proof on the board.

import { prose } from "./dom.js";

/** @import { Mark } from "./board.js" */
/** @import { Firing, Premises, Proof, Square } from "./replies.js" */
/** @import { Page } from "./stage.js" */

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
const proofMarks = (proofs) => [...premiseMarks(premisesOf(proofs)), ...proofs.map(conclusionMark)];

/**
 * Return the whole proof, and then its steps. A number keeps its letter, and earlier conclusions stay marked.
 * @type {(proofs: Proof[]) => Page[]}
 */
export function pagesOf(proofs) {
  const { numbers } = premisesOf(proofs);
  const steps = proofs.flatMap((proof, at) =>
    proof.steps.map((step) => {
      const isSettled = step.mine !== null && !step.supposedMines.length && !step.supposedSafe.length;
      /** @type {Mark[]} */
      const marks = [
        ...numberMarks(step.numbers, numbers),
        ["given", step.given],
        ["claimed", step.squares],
        ["supposedMine", step.supposedMines],
        ["supposedSafe", step.supposedSafe],
        ...proofs.slice(0, at).map(conclusionMark),
        ...(isSettled ? [conclusionMark(step)] : []),
      ];
      return { text: prose(step.why), squares: step.squares, marks };
    }),
  );
  const squares = [...proofs.flatMap((proof) => proof.squares), ...numbers];
  return [{ text: [], marks: proofMarks(proofs), squares }, ...(steps.length > 1 ? steps : [])];
}
