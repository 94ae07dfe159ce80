// The odds, for the game or for the editor's draft: their scene, their reasons, and one square's.

import * as api from "./api.js";
import * as board from "./board.js";
import { $, announce, button, element, prose } from "./dom.js";
import { proofMarks } from "./stage.js";
import * as stage from "./stage.js";

const RANKS_DRAWN = 3;
const ranked = (rank) => ({ classes: "ranked", tag: String(rank), label: `choice ${rank}`, legend: "next best" });

// It moves between the editor and a side panel, which may be out of the document.
const [advice, list] = [$("advice"), $("reasons")];
export const trust = $("trust");

// Without a draft, they are the game's.
export async function fetchOdds(draft) {
  const params = { trust: trust.checked };
  const odds = await api.get("odds", params, draft);
  const marks = [
    ["wrongFlag", odds.wrong],
    ["unprovenFlag", odds.unproven],
    ["best", odds.best === null || odds.wrong.includes(odds.best) ? [] : [odds.best]],
    ...odds.guesses.slice(1, RANKS_DRAWN).map(({ squares }, at) => [ranked(at + 2), squares]),
    ["dead", odds.dead],
    ["fifty", odds.fifties.flat()],
  ];
  return { ...odds, marks, about: (square) => api.get("odds", { ...params, square }, draft) };
}

export const headline = ({ best }) => (best === null ? "Odds" : `Best move: ${board.place(best)}`);

// A wrong flag comes before any move.
export function oddsScene(odds) {
  if (!odds.warning) return { title: headline(odds), text: odds.why, note: odds.summary };
  const title = `Wrong flag: ${board.place(odds.wrong[0])}`;
  return { title, text: odds.warning, note: odds.summary };
}

export async function explain(odds, square, more = {}) {
  try {
    const { title, why, proofs } = await odds.about(square);
    const asked = { classes: "clicked", label: "asked about" };
    stage.show({ title, text: why, proofs, marks: [...proofMarks(proofs), [asked, [square]]], ...more });
    board.bringIntoView(square);
  } catch (error) {
    announce(error.message);
  }
}

// Safe squares come first, or else the guesses, from the best.
function sections({ reasons, guesses, fifties, dead }) {
  const named = (squares) => ({ squares, why: squares.map(board.place).join(", ") });
  return [
    ["Safe", reasons.filter(({ mine }) => !mine)],
    ["Guesses", guesses.map(({ squares, why }, at) => ({ squares, why: `${at + 1}. ${why}` }))],
    ["Mines", reasons.filter(({ mine }) => mine)],
    ["50/50s, which no move elsewhere will settle", fifties.map(named)],
    ["Dead squares, whose numbers are known already", dead.length ? [named(dead)] : []],
  ].filter(([, lines]) => lines.length);
}

export function listReasons(odds, parent) {
  const section = ([title, lines]) => [element("h3", "", title), ...lines.map((each) => line(odds, each))];
  const nodes = odds ? [element("p", "muted", odds.summary), ...sections(odds).flatMap(section)] : [];
  list.replaceChildren();
  for (const node of nodes) list.append(node);
  if (advice.parentNode !== parent) parent.append(advice);
}

function line(odds, { squares, why }) {
  const node = button("", () => explain(odds, squares[0]), "reason");
  node.append(...prose(why));
  node.onmouseenter = () => board.light(squares);
  node.onmouseleave = () => board.light([]);
  return node;
}
