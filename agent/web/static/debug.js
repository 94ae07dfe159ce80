// The Debug panel: why a rule does not fire, breakpoints, a trace, a profile and warnings.

import * as api from "./api.js";
import { place, rowAndCol } from "./board.js";
import { button, count, element, emit, isOn, messageOf, on, prose } from "./dom.js";
import * as game from "./game.js";
import { overlapMarks } from "./marks.js";
import * as panels from "./panels.js";
import * as stage from "./stage.js";

/** @import { Mark } from "./board.js" */
/** @import { Square, WhyNot } from "./replies.js" */

/** @type {Record<WhyNot["state"], string>} */
const STATE_WORDS = {
  blocked: "does not match",
  off: "is switched off",
  fired: "has already fired",
  outranked: "matches, but another rule fires first",
  halted: "cannot fire, because the engine was halted",
  over: "matches, but the game is over",
  next: "fires next",
};

/** @type {Square | null} The square that the user asks about. */
let square = null;
let isPicking = false;
let boardId = "";
let wasAsked = false; // This is true if the user has asked a question since the last state.
let questions = 0; // Only the answer to the latest question is shown.

/** @type {(tag: "th" | "td", ...cells: (string | Node)[]) => HTMLElement} */
const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
/** @type {(className: string, headings: string[], rows: Node[]) => HTMLElement} */
const table = (className, headings, rows) => element("table", className, row("th", ...headings), ...rows);
/** @type {(title: string, ...children: Node[]) => HTMLElement} */
const section = (title, ...children) => element("section", "", element("h3", "", title), ...children);
/** @type {(box: Node, text: string) => HTMLElement} */
const labelled = (box, text) => element("label", "check", box, text);

function redraw() {
  wasAsked = true;
  return panels.open("debug");
}

const ruleChoice = Object.assign(element("select"), { ariaLabel: "Rule", onchange: redraw });
const pickButton = button("", () => {
  [isPicking, square] = [square === null && !isPicking, null];
  if (isPicking) scrollTo({ top: 0 }); // On a phone, the board is above this panel.
  redraw();
});
const runUntil = button("", () => square !== null && game.stopAndAct("debug-run", rowAndCol(square)));
const breakpoint = panels.settingBox("debug-break", () => ({ rule: ruleChoice.value }));
const watches = ["rules", "facts", "activations"].map((kind) => ({
  kind,
  ...panels.settingBox("debug-watch", () => ({ kind })),
}));
const [warnings, conditions, breakpoints, profile] = Array.from({ length: 4 }, () => element("div"));
const trace = Object.assign(element("pre", "trace"), { tabIndex: 0, ariaLabel: "Trace" });
const whyNotSection = section("Why does a rule not fire?", element("div", "row", ruleChoice, pickButton), conditions);
const gameSections = [
  section(
    "Breakpoints",
    labelled(breakpoint.box, "Stop before this rule"),
    breakpoints,
    element("div", "row", runUntil),
  ),
  section("Trace", element("div", "row watches", ...watches.map(({ box, kind }) => labelled(box, kind))), trace),
  section("Profile", element("div", "row", button("Time the rules on this game", showProfile)), profile),
];
const body = element("div", "body", element("div", "padded debug", warnings, whyNotSection, ...gameSections));

/**
 * Return the nodes of a text in which backticks enclose code.
 * @param {string} text
 */
function withCode(text) {
  return text.split("`").flatMap((part, at) => (at % 2 ? [element("code", "", part)] : prose(part)));
}

/**
 * Mark the facts of an answer. The first two are drawn like the two numbers of a proof, so that their overlap shows.
 * @type {(answer: WhyNot) => Mark[]}
 */
function factMarks({ drawn, miss }) {
  const marks = overlapMarks(drawn[0]?.unknowns, drawn[1]?.unknowns);
  for (const [at, fact] of drawn.entries()) {
    const tag = String.fromCharCode("A".charCodeAt(0) + at);
    const label = `${miss ? "nearest miss" : "match"}: ${tag}`;
    if (fact.square !== null) marks.push([{ classes: at === 1 ? "used-b" : "used-a", tag, label }, [fact.square]]);
  }
  return marks;
}

/** @param {Square} picked */
function pickSquare(picked) {
  [isPicking, square] = [false, picked];
  redraw();
}

async function showWhyNot() {
  const question = ++questions;
  if (isPicking) {
    const text = "Choose the square that you want to ask about. This does not make a move.";
    return stage.show({ title: "Pick a square", text, handlers: { primary: pickSquare } });
  }
  if (!ruleChoice.value) {
    conditions.replaceChildren(element("p", "muted", "Choose a rule to see which of its conditions match."));
    return stage.show(null);
  }
  const answer = await api.get("debug-why-not", { rule: ruleChoice.value, ...(square !== null && rowAndCol(square)) });
  if (question !== questions || !body.checkVisibility()) return;
  const rows = answer.conditions.map(({ line, matches, text }) =>
    row("td", String(line || ""), matches.toLocaleString("en"), element("code", "", text)),
  );
  if (answer.blocked_by !== null) rows[answer.blocked_by].className = "blocks";
  conditions.replaceChildren(
    table("conditions", ["Line", "Matches", `Condition in ${answer.file}`], rows),
    element("p", "why", ...withCode(answer.why)),
  );
  const { firing, paused, stalled, loss } = game.state;
  (wasAsked ? stage.show : stage.offer)({
    title: `${answer.rule} ${STATE_WORDS[answer.state]}`,
    text: answer.why.replaceAll("`", ""),
    note: paused ?? stalled ?? loss?.cause ?? (firing && `The last firing was number ${firing.step}, ${firing.rule}.`),
    marks: [...factMarks(answer), ["asked", square === null ? [] : [square]]],
  });
}

async function showTrace() {
  const { lines } = await api.get("debug-trace");
  trace.hidden = !lines.length;
  trace.textContent = lines.join("\n");
  trace.scrollTop = trace.scrollHeight;
}

async function showProfile() {
  /** @param {number | null} seconds */
  const ms = (seconds) => (seconds === null ? "-" : (seconds * 1000).toFixed(1));
  try {
    const { rules, shared } = await api.get("debug-profile");
    const rows = rules.map(({ rule, firings, moves, tried, matching, seconds }) =>
      row("td", rule, String(firings), String(moves), String(tried ?? "-"), ms(matching), ms(seconds)),
    );
    rows.push(row("td", "(shared)", "", "", "", ms(shared), ""));
    profile.replaceChildren(
      ...rules.flatMap(({ advice }) => (advice ? [element("p", "", advice)] : [])),
      table("profile", ["Rule", "Firings", "Moves", "Tried", "Match ms", "Action ms"], rows),
    );
  } catch (error) {
    profile.replaceChildren(element("p", "error", messageOf(error)));
  }
}

/** @param {string[]} names */
function listRules(names) {
  const listed = [...ruleChoice.options].slice(1).map((option) => option.value);
  if (ruleChoice.length && listed.join() === names.join()) return;
  const chosen = ruleChoice.value;
  ruleChoice.replaceChildren(new Option("Choose a rule", ""), ...names.map((name) => new Option(name, name)));
  ruleChoice.value = names.includes(chosen) ? chosen : "";
}

async function draw() {
  const { debug, sheet, playable, outcome } = game.state;
  if (sheet !== boardId) {
    [boardId, square] = [sheet, null];
    profile.replaceChildren();
  }
  listRules(debug.rules);
  warnings.hidden = !debug.warnings.length;
  warnings.replaceChildren(...debug.warnings.map((text) => element("p", "error", text)));
  pickButton.textContent = square === null ? "Pick a square" : `Forget ${place(square)}`;
  pickButton.ariaPressed = String(isPicking);
  for (const each of gameSections) each.hidden = !playable;
  breakpoint.box.disabled = !ruleChoice.value;
  breakpoint.update(debug.breaks.includes(ruleChoice.value));
  breakpoints.textContent = debug.breaks.length ? `The engine stops before ${debug.breaks.join(", ")}.` : "";
  runUntil.textContent = `Run until ${square === null ? "the square you pick" : place(square)} is about to change`;
  runUntil.disabled = square === null || Boolean(outcome);
  for (const { kind, update } of watches) update(debug.watch.includes(kind));
  const isProfileDue = profile.hasChildNodes() && !isOn("engine");
  await Promise.all([showWhyNot(), playable && showTrace(), isProfileDue && showProfile()]);
}

/** @type {panels.Panel} */
export const debugPanel = { id: "debug", title: "Debug", uses: ["rules"], body, draw };

on("state", () => {
  isPicking = wasAsked = false;
});

game.extraButtons.push(() => {
  const { length } = game.state.debug.warnings;
  return length ? [count(length, "warning"), () => emit("open-panel", "debug")] : null;
});
