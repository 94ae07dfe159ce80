// Shows the odds of the game or of the editor's draft: the best move, all the reasons, and one square's reason.

import * as api from "./api.js";
import * as board from "./board.js";
import { $, $input, button, element, prose, showError } from "./dom.js";
import * as stage from "./stage.js";

/** @import { Mark } from "./board.js" */
/** @import { Draft, Explanation, Odds, Reason, Square } from "./replies.js" */
/** @import { Scene } from "./stage.js" */
/** @typedef {Odds & { marks: Mark[], usual?: number, explain: (square: Square) => Promise<Explanation> }} ShownOdds */

const RANKS_DRAWN = 3;
const USUAL_SQUARES = 30; // A chance is the usual one if at least this many squares have it.
/** @type {Record<string, Scene["tone"]>} */
const TONES = { best: "good", fine: "good", worse: "bad" };

// These move between the editor and the side panel, so they are not always in the document.
const container = $("advice");
const list = $("reasons");
export const trustFlags = $input("trust");

/** @type {(rank: number, squares: Square[]) => Mark} */
function rankMark(rank, squares) {
  return [{ classes: "ranked", tag: String(rank), label: `choice ${rank}`, legend: "next best" }, squares];
}

/**
 * Fetch the odds of a draft, or of the game if no draft is given. The best guess takes longer to find, so `show`
 * may be called twice: without it, and then with it. It returns false if the odds are no longer wanted.
 * @type {(show: (odds: ShownOdds) => boolean, draft?: Draft) => Promise<void>}
 */
export async function fetchOdds(show, draft) {
  const trust = trustFlags.checked;
  const first = await api.get("odds", { trust, quick: true }, draft);
  if (show(withMarks(first, trust, draft)) && first.pending) {
    show(withMarks(await api.get("odds", { trust }, draft), trust, draft));
  }
}

/**
 * Return the chance that the squares far from any number share, if there are many of them.
 * @param {Odds} odds
 */
function usualRisk({ risks }) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const risk of Object.values(risks)) if (risk % 1) counts.set(risk, (counts.get(risk) ?? 0) + 1);
  return [...counts].find(([, squares]) => squares >= USUAL_SQUARES)?.[0];
}

/** @type {(odds: Odds, trust: boolean, draft?: Draft) => ShownOdds} */
function withMarks(odds, trust, draft) {
  return {
    ...odds,
    usual: usualRisk(odds),
    marks: [
      ["wrongFlag", odds.wrong],
      ["unprovenFlag", odds.unproven],
      ["best", odds.best === null || odds.wrong.includes(odds.best) ? [] : [odds.best]],
      ...odds.guesses.slice(1, RANKS_DRAWN).map(({ squares }, at) => rankMark(at + 2, squares)),
      ["dead", odds.dead],
      ["fifty", odds.fifties.flat()],
    ],
    explain: (square) => api.getExplanation({ trust, square }, draft),
  };
}

/** @param {Odds} odds */
export const headline = ({ best }) => (best === null ? "Odds" : `Best move: ${board.place(best)}`);

/**
 * Return the scene for the best move. If a flag is wrong, the scene shows that instead.
 * @type {(odds: ShownOdds) => Scene}
 */
export function oddsScene(odds) {
  const { best, warning, summary: note } = odds;
  if (warning) return { title: `Wrong flag: ${board.place(odds.wrong[0])}`, tone: "ask", text: warning, note };
  const scene = { title: headline(odds), text: odds.why, note };
  if (best === null || odds.risks[best] !== 0) return scene;
  return { ...scene, buttons: [["Draw the proof", () => explainSquare(odds, best)]] };
}

/**
 * Return a table that has two guesses side by side. A figure that only one of them has is left out.
 * @param {string[][]} rows
 */
function comparison([[, ...places], ...rows]) {
  const head = element("tr", "", element("td"), ...places.map((place) => element("th", "", ...prose(place))));
  const shared = rows.filter((row) => row.every(Boolean));
  const lines = shared.map(([label, ...cells]) =>
    element("tr", "", element("th", "", label), ...cells.map((cell) => element("td", "", cell))),
  );
  return element("table", "compare", head, ...lines);
}

/** @type {(odds: ShownOdds, square: Square, extra?: Scene) => Promise<void>} */
export async function explainSquare(odds, square, extra = {}) {
  try {
    const { title, why, caution, proofs, verdict = "", rival, table } = await odds.explain(square);
    if (!stage.hasOdds()) return; // The user has gone on to another position.
    /** @type {Mark[]} */
    const marks = [
      ["asked", [square]],
      ["best", rival == null || rival === square ? [] : [rival]],
    ];
    const body = table ? [comparison(table)] : [];
    stage.show({ title, tone: TONES[verdict], lead: caution, text: why, body, proofs, marks, square, ...extra });
    if (!stage.isShowingProof()) board.scrollTo([square, rival ?? square]);
  } catch (error) {
    showError(error);
  }
}

/** @type {(odds: Odds) => [heading: string, reasons: Reason[]][]} */
function sections({ reasons, guesses, fifties, dead }) {
  /** @param {Square[]} squares */
  const listed = (squares) => ({ squares, why: squares.map(board.place).join(", ") });
  return [
    ["Safe squares", reasons.filter(({ mine }) => !mine)],
    ["Guesses, best first", guesses.map(({ squares, why }, at) => ({ squares, why: `${at + 1}. ${why}` }))],
    ["Mines", reasons.filter(({ mine }) => mine)],
    ["50/50 guesses: no other move can decide these", fifties.map(listed)],
    ["Dead squares: revealing these tells you nothing new", dead.length ? [listed(dead)] : []],
  ];
}

/** @type {(odds: ShownOdds | null, parent: HTMLElement) => void} */
export function listReasons(odds, parent) {
  list.replaceChildren();
  if (container.parentNode !== parent) parent.append(container);
  if (!odds) return;
  list.append(element("p", "muted", ...prose(odds.summary)));
  for (const [heading, reasons] of sections(odds)) {
    if (reasons.length) list.append(element("h3", "", heading));
    for (const { squares, why } of reasons) {
      const line = list.appendChild(button("", () => explainSquare(odds, squares[0]), "reason"));
      line.append(...prose(why));
      board.highlightOnHover(line, squares);
    }
  }
}
