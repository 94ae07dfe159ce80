// The Practice screen: puzzle after puzzle, with the proof after each answer. The browser keeps the tally.

import * as api from "./api.js";
import * as board from "./board.js";
import * as dom from "./dom.js";
import { $, $button, announce, element, isOn, on, recall, remember, showError } from "./dom.js";
import * as game from "./game.js";
import * as screens from "./screens.js";
import * as stage from "./stage.js";

/** @import { Handlers } from "./board.js" */
/** @import { Answer, Puzzle, Square, Topic } from "./replies.js" */
/** @import { Scene } from "./stage.js" */

/** @typedef {{ right: number, tried: number, streak: number }} Score */
/** @typedef {{ topic: string, puzzle: Puzzle, answer?: Answer, square?: Square }} Round */

const MISTAKES = "Your mistakes";
const MOST_MISTAKES = 50;
const YOUR_MOVE = { classes: "review-click", label: "your move" };

/** @type {Topic[]} */
let topics = [];
/** @type {Round | null} */
let round = recall("round");

// Other tabs of the browser share these two, so they are read each time.
/** @returns {Record<string, Score>} */
const tally = () => recall("tally", localStorage) ?? {};
/** @returns {Puzzle[]} The next one to practise is first. */
const mistakes = () => recall("mistakes", localStorage) ?? [];

/** @type {(one: Puzzle, other: Puzzle) => boolean} */
const isSame = (one, other) => String(one.draft.lines) === String(other.draft.lines);
const isOnShow = () => dom.currentScreen() === "practice";

/** Practise the mistakes of the game that is being reviewed. Those of earlier reviews come after them. */
export async function practiseMistakes() {
  const { puzzles: found } = await api.get("practice-mistakes");
  if (!found.length) return announce("These positions have too many layouts to count, so they cannot be practised.");
  const earlier = mistakes().filter((old) => !found.some((each) => isSame(each, old)));
  remember("mistakes", [...found, ...earlier].slice(0, MOST_MISTAKES), localStorage);
  await practise(MISTAKES);
  await screens.show("practice");
}

/**
 * Show the next puzzle of a topic.
 * @param {string} topic
 */
async function practise(topic) {
  const [mistake, ...others] = topic === MISTAKES ? mistakes() : [];
  if (mistake) remember("mistakes", [...others, mistake], localStorage);
  const puzzle = mistake ?? (await api.get("practice-puzzle", { name: topic }).catch(showError));
  if (!puzzle) return;
  announce("");
  $("puzzle-flagging").ariaPressed = "false";
  setRound({ topic, puzzle });
}

/** @param {Round} next */
function setRound(next) {
  round = next;
  remember("round", round);
  draw();
}

/**
 * Answer with a move. With no square, give up.
 * @param {Square} [square]
 */
async function answer(square, flag = false) {
  const asked = round;
  if (!asked || asked.answer) return stage.cue("Press Next puzzle to go on.");
  const { topic, puzzle } = asked;
  if (square !== undefined && puzzle.draft.lines.join("")[square] !== "H") return stage.cue("Choose a hidden square.");
  const move = square === undefined ? { near: puzzle.near } : { ...board.rowAndCol(square), flag };
  const verdict = await api.get("practice-answer", move, puzzle.draft).catch(showError);
  if (!verdict || round !== asked) return;
  const { right = 0, tried = 0, streak = 0 } = tally()[topic] ?? {};
  const score = { right: right + Number(verdict.right), tried: tried + 1, streak: verdict.right ? streak + 1 : 0 };
  remember("tally", { ...tally(), [topic]: score }, localStorage);
  setRound({ ...asked, answer: verdict, square });
}

/** @type {Handlers} */
const handlers = {
  primary: (square) => answer(square, isOn("puzzle-flagging")),
  secondary: (square) => answer(square, true),
  key(key, square) {
    if (key === "f") answer(square, true);
    return key === "f";
  },
};

/** @type {(round: Round) => Scene} */
function sceneOf({ topic, puzzle, answer, square }) {
  if (!answer) {
    const note = topic === MISTAKES ? "" : topics.find(({ name }) => name === topic)?.about;
    const how = `To flag, ${dom.hasTouch ? "press Flag first" : "use a right click"}.`;
    return { title: "Find the move", text: puzzle.question, note: [note, how].filter(Boolean).join("\n") };
  }
  const scene = { lead: answer.text.replace(/^(Right|Wrong)\. /, ""), text: answer.why, proofs: answer.proofs };
  if (square === undefined) return { ...scene, title: "The answer" };
  const marked = { ...scene, marks: /** @type {Scene["marks"]} */ ([[YOUR_MOVE, [square]]]) };
  if (!answer.right) return { ...marked, title: "Not this time", tone: "bad" };
  const streak = tally()[topic]?.streak;
  return { ...marked, title: streak > 1 ? `Well done, ${streak} in a row` : "Well done", tone: "good" };
}

/** @param {string} topic */
function scoreWords(topic) {
  const score = tally()[topic];
  return score ? `${score.right} of ${score.tried} right` : "";
}

/** @param {Topic} topic */
function topicRow({ name, about }) {
  const row = dom.button("", () => practise(name), "topic");
  row.append(element("b", "", name), element("span", "muted", scoreWords(name)), element("small", "", about));
  return Object.assign(row, { value: name, ariaCurrent: String(name === round?.topic) });
}

function drawTopics() {
  const { length } = mistakes();
  const own = length ? [{ name: MISTAKES, about: `${dom.count(length, "position")} from your reviews.` }] : [];
  const focused = $("topics").querySelector(":focus")?.getAttribute("value");
  const rows = [...own, ...topics].map(topicRow);
  const advice = element("p", "muted", "To practise your own mistakes, review a game or a replay under Play.");
  $("topics").replaceChildren(...rows, ...(length ? [] : [advice]));
  rows.find((row) => row.value === focused)?.focus({ preventScroll: true });
  $("tally-reset").hidden = !Object.keys(tally()).length;
}

function draw() {
  if (!isOnShow()) return;
  drawTopics();
  if (!round) return stage.show({ title: "Practice", text: "Choose a pattern.", handlers: {} });
  const { name, lines, mines, cut } = round.puzzle.draft;
  const size = { rows: lines.length, cols: lines[0].length, mines, cut };
  const scene = sceneOf(round);
  stage.dismiss();
  stage.setView({ name, ...size, symbols: lines.join(""), badge: scoreWords(round.topic), scene, handlers });
  $button("puzzle-answer").disabled = $button("puzzle-flagging").disabled = Boolean(round.answer);
  if (!round.answer) board.scrollTo(round.puzzle.near);
}

async function start() {
  draw();
  if (!topics.length) ({ topics } = await api.get("practice-topics"));
  if (!round) await practise(topics[0].name);
  draw();
}

async function analyse() {
  if (!round) return;
  await game.request("use", { name: round.puzzle.draft.name }, round.puzzle.draft);
  await game.switchOdds(true);
}

on("screen", () => isOnShow() && start().catch(showError));
$("puzzle-next").onclick = () => round && practise(round.topic);
$("puzzle-answer").onclick = () => answer();
$("puzzle-analyse").onclick = () => analyse().catch(showError);
$("puzzle-flagging").onclick = () => {
  $("puzzle-flagging").ariaPressed = String(!isOn("puzzle-flagging"));
};
$("topics-title").onclick = () => $("topics").scrollIntoView({ block: "nearest" });
$("tally-reset").onclick = () => {
  localStorage.removeItem("tally");
  draw();
};
