// The marks that show a firing on the board, when its proof is not drawn.

/** @import { Mark } from "./board.js" */
/** @import { Firing, Premises, Square } from "./replies.js" */

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/**
 * Mark numbers with their letters. They are in the order that the text names them.
 * @type {(numbers: Square[]) => Mark[]}
 */
function numberMarks(numbers) {
  if (numbers.length > LETTERS.length) return [["used", numbers]];
  return numbers.map((square) => {
    const tag = LETTERS[numbers.indexOf(square)];
    if (numbers.length <= 2) return [tag === "A" ? "usedA" : "usedB", [square]];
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

/** @type {(move: Firing["moves"][number]) => Mark} */
export const moveMark = ({ square, action, certain, wrong }) => [wrong ? "hit" : certain ? action : "guess", [square]];

/** @type {(firing: Firing) => Mark[]} */
export function firingMarks(firing) {
  const premises = firing.asserted.length ? numberMarks(firing.numbers) : premiseMarks(firing);
  return [...premises, ["asserted", new Set(firing.asserted)], ...firing.moves.map(moveMark)];
}
