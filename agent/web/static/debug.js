// The Debug panel: why a rule does not fire, breakpoints, a trace, a profile and warnings.

import { button, count, element, prose } from "./dom.js";
import * as page from "./page.js";

const STATES = {
  blocked: "does not match",
  off: "is switched off",
  fired: "has fired already",
  outranked: "is outranked",
  halted: "is halted",
  over: "matches",
  next: "fires next",
};

let square = null; // the one asked about
let sheet = null;
let picking = false;
let asks = 0; // an answer to any but the last is dropped

const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
const table = (name, heads, rows) => element("table", name, row("th", ...heads), ...rows);
const section = (title, ...children) => element("section", "", element("h3", "", title), ...children);
const pair = (id) => ({ row: Math.floor(id / page.state.cols), col: id % page.state.cols });

function tick(label, action, params) {
  const box = Object.assign(element("input"), { type: "checkbox" });
  let pending = 0;
  box.onchange = async () => {
    pending++;
    await page.act(action, { ...params(), on: box.checked });
    pending--;
  };
  return { node: element("label", "check", box, label), set: (on) => pending || (box.checked = on) };
}

const rule = Object.assign(element("select"), { ariaLabel: "Rule", onchange: () => redraw() });
const pick = button("", () => {
  [picking, square] = [square === null && !picking, null];
  redraw();
});
const stop = tick("Stop before this rule", "debug-break", () => ({ rule: rule.value }));
const until = button("", () => page.travel("debug-run", pair(square)));
const watches = ["rules", "facts", "activations"].map((kind) => [kind, tick(kind, "debug-watch", () => ({ kind }))]);
const [warnings, conditions, breaks, profile] = [0, 1, 2, 3].map(() => element("div"));
const trace = Object.assign(element("pre", "trace"), { tabIndex: 0, ariaLabel: "Trace" });
const inPlay = [
  section("Breakpoints", stop.node, breaks, element("div", "row", until)),
  section("Trace", element("div", "row watches", ...watches.map(([, box]) => box.node)), trace),
  section("Profile", element("div", "row", button("Time the rules on this game", showProfile)), profile),
];
const root = element(
  "div", "padded debug", warnings,
  section("Why does a rule not fire?", element("div", "row", rule, pick), conditions), ...inPlay,
);

const redraw = () => page.openPanel("debug");

function withCode(text) {
  return text.split("`").flatMap((part, at) => (at % 2 ? [element("code", "", part)] : prose(part)));
}

// The first two facts are drawn as a proof's two numbers are, so their overlap shows.
function marksOf({ drawn, miss }) {
  const [a, b] = [0, 1].map((at) => drawn[at]?.unknowns ?? []);
  const looks = drawn.map((fact, at) => {
    const tag = String.fromCharCode("A".charCodeAt(0) + at);
    const look = { classes: at === 1 ? "used-b" : "used-a", tag, label: `${miss ? "nearest miss" : "matched"}: ${tag}` };
    return [look, fact.square === null ? [] : [fact.square]];
  });
  const only = (these, those) => these.filter((id) => !those.includes(id));
  return [["a", only(a, b)], ["b", only(b, a)], ["both", a.filter((id) => b.includes(id))], ...looks];
}

function conditionRow({ line, matches, text }, blocks) {
  const node = row("td", String(line || ""), matches.toLocaleString("en"), element("code", "", text));
  if (blocks) node.className = "blocks";
  return node;
}

async function showVerdict(state) {
  const mine = ++asks;
  const chosen = square === null ? [] : [[{ classes: "clicked", label: "the square asked about" }, [square]]];
  if (picking) {
    const click = (id) => {
      [picking, square] = [false, id];
      redraw();
    };
    return page.show({ title: "Pick a square", text: "Click the square to ask about. This plays no move.", click });
  }
  if (!rule.value) {
    conditions.replaceChildren(element("p", "muted", "Choose a rule to see how far its conditions get."));
    return page.show(null);
  }
  const verdict = await page.get("debug-why-not", { rule: rule.value, ...(square === null ? {} : pair(square)) });
  if (mine !== asks || !root.isConnected) return;
  const rows = verdict.conditions.map((each, at) => conditionRow(each, at === verdict.blocked_by));
  conditions.replaceChildren(
    table("conditions", ["Line", "Matches", `Condition, in ${verdict.file}`], rows),
    element("p", "why", ...withCode(verdict.why)),
  );
  const last = state.firing ? `The last firing was ${state.firing.step}. ${state.firing.rule}.` : "";
  page.show({
    title: `${verdict.rule} ${STATES[verdict.state]}`,
    text: verdict.why.replaceAll("`", ""),
    note: state.paused ?? state.stalled ?? state.loss?.cause ?? last,
    marks: [...marksOf(verdict), ...chosen],
  });
}

async function showTrace() {
  const { lines } = await page.get("debug-trace");
  trace.hidden = !lines.length;
  trace.textContent = lines.join("\n");
  trace.scrollTop = trace.scrollHeight;
}

async function showProfile() {
  try {
    const { rules, matching } = await page.get("debug-profile");
    const ms = (seconds) => (seconds * 1000).toFixed(1);
    const rows = rules.map((each) => row("td", each.rule, String(each.firings), String(each.moves), ms(each.seconds)));
    const shared = row("td", "(matching)", "", "", ms(matching));
    profile.replaceChildren(table("profile", ["Rule", "Firings", "Moves", "ms"], [...rows, shared]));
  } catch (error) {
    profile.replaceChildren(element("p", "error", error.message));
  }
}

function listRules(names) {
  const listed = [...rule.options].slice(1).map((option) => option.value);
  if (rule.length && listed.join() === names.join()) return;
  const before = rule.value;
  rule.replaceChildren(new Option("Choose a rule", ""), ...names.map((name) => new Option(name, name)));
  rule.value = names.includes(before) ? before : "";
}

async function draw(body, state) {
  if (!body.firstChild) body.append(root);
  if (state.sheet !== sheet) {
    [sheet, square, picking] = [state.sheet, null, false];
    profile.replaceChildren();
  }
  const { debug } = state;
  listRules(debug.rules);
  warnings.hidden = !debug.warnings.length;
  warnings.replaceChildren(...debug.warnings.map((text) => element("p", "error", text)));
  pick.textContent = square !== null ? `Forget ${page.place(square)}` : "Pick a square";
  pick.ariaPressed = String(picking);
  for (const each of inPlay) each.hidden = !state.playable;
  stop.node.firstChild.disabled = !rule.value;
  stop.set(debug.breaks.includes(rule.value));
  breaks.textContent = debug.breaks.length ? `The engine stops before ${debug.breaks.join(", ")}.` : "";
  until.textContent = `Run until ${square === null ? "a picked square" : page.place(square)} is about to change`;
  until.disabled = square === null || Boolean(state.outcome);
  for (const [kind, box] of watches) box.set(debug.watch.includes(kind));
  await Promise.all([showVerdict(state), state.playable && showTrace()]);
}

page.addPanel({ id: "debug", title: "Debug", draw });
page.addButton(({ debug }) => (debug.warnings.length ? [count(debug.warnings.length, "warning"), redraw] : null));
