// The side panel with its tabs, and the panels that are lists: Moves, Firings, Facts, Agenda, Rules and Odds.

import * as api from "./api.js";
import * as board from "./board.js";
import * as dom from "./dom.js";
import { $, announce, button, count, element, on, showError } from "./dom.js";
import * as game from "./game.js";
import { listReasons } from "./odds.js";
import * as screens from "./screens.js";
import * as stage from "./stage.js";

/** @import { Params } from "./api.js" */
/** @import { Use } from "./dom.js" */
/** @import { Action, CaseResult, HistoryEntry, Paging, Rule, Square, State } from "./replies.js" */

/**
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} title
 * @property {HTMLElement} body
 * @property {Use[]} uses The panel has a tab on these screens.
 * @property {boolean} [wide] The side panel is wider while this one is open.
 * @property {() => unknown} draw Is called when the panel opens, and after each new state while it is open.
 * @property {() => boolean} [isAvailable] The panel has no tab while this returns false.
 */

/** @type {Map<Panel, HTMLElement>} */
const tabs = new Map();
/** @type {Map<string, Panel>} The panel that was last opened on each screen. */
const chosen = new Map();
/** @type {Panel | undefined} */
let current;

/**
 * Give each panel a tab. On each screen, the first of its panels is open at the start.
 * @param {Panel[]} panels
 */
export function setUp(panels) {
  for (const panel of panels) {
    const tab = button(panel.title, () => {
      stage.show(null);
      dom.emit("open-panel", panel.id);
    });
    tabs.set(panel, $("tabs").appendChild(Object.assign(tab, { role: "tab", hidden: true })));
  }
}

/** @param {Panel} panel */
const belongsHere = (panel) => panel.uses.some((use) => use === dom.currentScreen());

/**
 * Open a panel. If it belongs to another screen, the page changes to that screen.
 * @param {string} id
 */
export async function open(id) {
  const [panel] = [...tabs.keys()].filter((each) => each.id === id);
  const use = belongsHere(panel) ? dom.currentScreen() : panel.uses[0];
  chosen.set(use, panel);
  board.highlight([]);
  await (use === dom.currentScreen() ? refresh() : screens.show(use));
}

/**
 * Update the tabs, and draw the open panel. If a panel is given, draw it only if it is the open one.
 * @param {Panel} [only]
 */
async function refresh(only) {
  const offered = [...tabs.keys()].filter((each) => belongsHere(each) && each.isAvailable?.() !== false);
  const panel = offered.find((each) => each === chosen.get(dom.currentScreen())) ?? offered.at(0);
  current = panel;
  for (const [each, tab] of tabs) {
    tab.hidden = !offered.includes(each);
    tab.ariaSelected = String(each === panel);
  }
  if (!panel || (only && only !== panel)) return;
  if (panel.body.parentNode !== $("panel")) $("panel").replaceChildren(panel.body);
  $("panel").classList.toggle("wide", Boolean(panel.wide));
  $("panel").ariaLabel = panel.title;
  await pointerReleased;
  try {
    $("panel-error").hidden = true;
    await panel.draw();
  } catch (error) {
    $("panel-error").hidden = false;
    $("panel-error").textContent = dom.messageOf(error);
  }
}

// A click is lost if its element is replaced while the pointer is down. So every redraw waits for this promise.
/** @type {Promise<void> | null} */
let pointerReleased = null;
let release = () => {};

$("panel").addEventListener("pointerdown", () => {
  pointerReleased ??= new Promise((resolve) => {
    release = resolve;
  });
});
for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointermove"])) {
  window.addEventListener(type, (event) => {
    if (!pointerReleased || event.buttons) return;
    setTimeout(release);
    pointerReleased = null;
  });
}

on("state", () => refresh());
on("screen", () => dom.isGameOnShow() || refresh());
on("odds-switched", () => refresh());
on("open-panel", (id) => {
  open(id);
  $("panel").scrollIntoView({ block: "nearest" }); // On a phone, the panel is below the first screen.
});

/**
 * Return a checkbox for a setting that the server holds. It shows the user's click until the server has answered.
 * @param {Action} action
 * @param {() => Params} params
 * @param {() => unknown} [afterChange]
 */
export function settingBox(action, params, afterChange) {
  const box = Object.assign(element("input"), { type: "checkbox" });
  let pending = 0;
  box.onchange = async () => {
    pending++;
    await game.act(action, { ...params(), on: box.checked });
    pending--;
    await afterChange?.();
  };
  /** @param {boolean} checked */
  function update(checked, indeterminate = false) {
    if (!pending) Object.assign(box, { checked, indeterminate });
  }
  return { box, update };
}

/** A long list, which the server sends one page at a time. */
class PagedList {
  paging = { page: 0, pages: 0 };
  list = Object.assign(element("div", "list"), { tabIndex: 0 });
  summary = element("span", "muted count");

  /**
   * @param {HTMLElement[]} tools
   * @param {(params: { page: number }) => Promise<void>} load
   */
  constructor(tools, load) {
    this.earlier = button("Earlier", () => load({ page: this.paging.page - 1 }).catch(showError));
    this.later = button("Later", () => load({ page: this.paging.page + 1 }).catch(showError));
    const pager = element("div", "row pager", this.summary, element("span", "row end", this.earlier, this.later));
    this.body = element("div", "body", element("div", "row tools", ...tools), this.list, pager);
  }

  /**
   * @param {HTMLElement[]} nodes
   * @param {string} summary
   * @param {Paging} paging
   */
  async fill(nodes, summary, { page, pages }) {
    await pointerReleased;
    const focused = this.list.querySelector(":focus")?.getAttribute("data-key");
    this.list.replaceChildren(...nodes);
    if (focused) nodes.find((node) => node.dataset.key === focused)?.focus();
    this.paging = { page, pages };
    this.summary.textContent = pages > 1 ? `${summary}, page ${page + 1} of ${pages}` : summary;
    this.earlier.hidden = this.later.hidden = pages < 2;
    this.earlier.disabled = page === 0;
    this.later.disabled = page === pages - 1;
  }

  /** @param {HTMLElement} node */
  scrollTo(node) {
    const top = node.offsetTop - this.list.scrollTop;
    if (top < 0 || top + node.offsetHeight > this.list.clientHeight) {
      this.list.scrollTop = node.offsetTop - this.list.clientHeight / 2;
    }
  }
}

// The Moves and Firings panels. Only Firings lists the derivations.

/** @type {(className: string, target: Params, step: Node | string, title: string, detail: string) => HTMLElement} */
function historyRow(className, target, step, title, detail) {
  const row = button("", () => game.stopAndAct("goto", target), className);
  row.append(element("span", "", step), element("b", "", title), element("span", "", detail));
  row.dataset.key = JSON.stringify(target);
  return row;
}

/** @param {HistoryEntry} entry */
function turnRow({ first, turn, step, rule, squares = "", derivation, idle, printed }) {
  const now = game.state.turn;
  const classes = `turn${first > now ? " undone" : ""}${derivation ? " derivation" : ""}`;
  const row = idle
    ? historyRow(classes, { turn }, "", `${count(turn - first + 1, "derivation")} that led to no move`, "")
    : historyRow(classes, { turn }, String(step ?? ""), rule, squares);
  if (printed) row.append(element("pre", "", printed));
  row.ariaCurrent = String(first <= now && now <= turn);
  return row;
}

/** @param {State["sheets"][number]} other */
function boardRow({ id, name, turn }) {
  return historyRow("sheet", { sheet: id }, dom.icon("board"), name, turn ? `at turn ${turn}` : "");
}

/** @param {Params} [params] */
async function loadHistory(params) {
  const movesOnly = dom.currentScreen() === "play";
  derivationsLabel.hidden = movesOnly;
  const reply = await api.get("history", { ...params, movesOnly, derivations: game.showsDerivations() });
  const { sheets, sheet, turns } = game.state;
  const at = sheets.findIndex(({ id }) => id === sheet);
  const rows = reply.entries.map(turnRow);
  if (!reply.page) rows.unshift(...sheets.slice(0, at).map(boardRow), turnRow({ first: 0, turn: 0, rule: "start" }));
  if (reply.page >= reply.pages - 1) rows.push(...sheets.slice(at + 1).map(boardRow));
  if (!turns) rows.push(element("p", "muted", "Each move appears here. Choose one to go back to it."));
  await historyList.fill(rows, count(turns, "turn"), reply);
  const currentRow = rows.find((row) => row.ariaCurrent === "true");
  if (currentRow) historyList.scrollTo(currentRow);
}

const derivationsLabel = $("derivations-label");
const historyList = new PagedList([derivationsLabel], loadHistory);
game.derivationsBox.onchange = () => refresh();

/** @type {Panel} */
export const movesPanel = { id: "moves", title: "Moves", uses: ["play"], body: historyList.body, draw: loadHistory };
/** @type {Panel} */
export const firingsPanel = { ...movesPanel, id: "history", title: "Firings", uses: ["rules"] };

// The Facts and Agenda panels.

/** @type {(id: "facts" | "agenda", title: string, noun: string, example: string, uses: Use[]) => Panel} */
function linesPanel(id, title, noun, example, uses) {
  const filter = Object.assign(element("input"), { type: "search", ariaLabel: "Filter" });
  filter.placeholder = `Filter: ${example}`;
  filter.oninput = () => load({ page: 0 }).catch(showError);
  const pages = new PagedList([filter, button("Download", () => download().catch(showError))], load);
  /** @type {Map<Square, HTMLElement[]>} */
  const linesBySquare = new Map();
  let seekTimer = 0;

  async function download() {
    const response = await api.getFile(id, { filter: filter.value, download: true });
    dom.download(await response.blob(), `${id}.txt`);
  }

  /** @param {{ page?: number, square?: Square }} wanted A page, or the page that has a line about a square. */
  async function load(wanted) {
    const reply = await api.get(id, { filter: filter.value, ...wanted }).catch(async (error) => {
      await pages.fill([], "", { page: 0, pages: 0 }); // The old lines are about another position.
      throw error;
    });
    linesBySquare.clear();
    const lines = reply.lines.map(([text, squares]) => {
      const line = element("div", "line", text);
      for (const square of squares) linesBySquare.set(square, [...(linesBySquare.get(square) ?? []), line]);
      board.highlightOnHover(line, squares);
      return line;
    });
    const total = count(reply.total, noun);
    await pages.fill(lines, reply.matching < reply.total ? `${reply.matching} of ${total}` : total, reply);
    board.highlight([]);
    if (wanted.square !== undefined) highlightLines(wanted.square);
  }

  /** @param {Square | null} square */
  function highlightLines(square) {
    for (const line of pages.list.querySelectorAll(".lit")) line.classList.remove("lit");
    const lines = linesBySquare.get(square ?? -1) ?? [];
    for (const line of lines) line.classList.add("lit");
    if (lines.length) pages.scrollTo(lines[0]);
  }

  on("point", (square) => {
    clearTimeout(seekTimer);
    if (current?.id !== id) return;
    highlightLines(square);
    const mayBeOnAnotherPage = square !== null && !linesBySquare.has(square) && pages.paging.pages > 1;
    if (mayBeOnAnotherPage) seekTimer = setTimeout(() => load({ square }).catch(showError), 200);
  });
  return { id, title, uses, body: pages.body, draw: () => load({ page: pages.paging.page }) };
}

export const factsPanel = linesPanel("facts", "Facts", "fact", "(status 2) or Group", ["play", "rules"]);
export const agendaPanel = linesPanel("agenda", "Agenda", "activation", "subset", ["rules"]);

// The Rules panel.

const rulesBody = $("rules-panel");
/** @param {string} id */
const inRules = (id) => dom.find(`#${id}`, HTMLElement, rulesBody);
/** @type {ReturnType<typeof ruleRow>[]} */
let ruleRows = [];
let rulesListed = ""; // The rows are built again only when the rules differ from these.

/**
 * Return the row that switches one rule, or all the rules of a technique.
 * @param {{ name: string } | { technique: string }} which
 */
function ruleRow(which, about = "", className = "rule") {
  const isOneRule = "name" in which;
  const title = isOneRule ? which.name : which.technique;
  const setting = settingBox("rule", () => which, showChangedRules);
  setting.box.ariaLabel = isOneRule ? title : `all ${title} rules`;
  const firings = element("span", "muted");
  return {
    node: element("label", className, setting.box, element("b", "", title), firings, element("span", "muted", about)),
    update() {
      const rules = game.state.rules.filter((rule) => title === (isOneRule ? rule.name : rule.technique));
      const fired = rules.reduce((sum, rule) => sum + rule.fired, 0);
      const switchedOn = rules.filter((rule) => rule.on).length;
      firings.textContent = fired ? `fired ${count(fired, "time")}` : "";
      setting.update(switchedOn > 0, switchedOn > 0 && switchedOn < rules.length);
    },
  };
}

/** @param {Rule[]} rules */
function rowsFor(rules) {
  return rules.flatMap(({ name, about, technique }, at) => {
    const isInGroup = technique && rules.filter((rule) => rule.technique === technique).length > 1;
    if (!isInGroup) return [ruleRow({ name }, about)];
    const heading = rules[at - 1]?.technique === technique ? [] : [ruleRow({ technique })];
    return [...heading, ruleRow({ name }, about, "rule within")];
  });
}

function drawRules() {
  const { rules, ruleFile, ruleError, ruleFallback } = game.state;
  inRules("reload").hidden = !ruleFile || api.inSite;
  inRules("rule-file").textContent = ruleFile ? `The rules come from ${ruleFile}.` : "";
  inRules("rule-error").hidden = !ruleError;
  inRules("rule-error").textContent = `${dom.withFullStop(ruleError ?? "")} ${ruleFallback}`;
  const listed = JSON.stringify(rules.map(({ name, about }) => [name, about]));
  if (listed !== rulesListed) {
    [rulesListed, ruleRows] = [listed, rowsFor(rules)];
    inRules("rule-rows").replaceChildren(...ruleRows.map((row) => row.node));
  }
  for (const row of ruleRows) row.update();
  const switchedOn = rules.filter((rule) => rule.on).length;
  inRules("rule-count").textContent = `${switchedOn} of ${count(rules.length, "rule")} switched on`;
}

export async function showChangedRules() {
  await refresh(rulesPanel);
  if (!inRules("score-result").hidden) await runTestCases();
}

/** @type {(result: CaseResult, sign: string) => HTMLElement} */
function resultRow({ name, outcome, why, rules }, sign) {
  const moves = rules.flatMap(([rule, made]) => [", ", element("span", "place", `${rule} ${sign}${made}`)]).slice(1);
  const cells = [element("td", "place", name.replace(".mine", "")), element("td", outcome, outcome)];
  return element("tr", "", ...cells, element("td", "", ...moves, element("div", "muted", why)));
}

async function runTestCases() {
  const reply = await api.get("score").catch(showError);
  inRules("score-result").hidden = !reply;
  if (!reply) return;
  const { cases, compared } = reply;
  const solved = cases.filter(({ outcome }) => outcome === "solved").length;
  const figures = `The number after a rule is how many ${compared ? "more moves it made than usual" : "moves it made"}.`;
  inRules("score-total").textContent = `Solved ${solved} of ${cases.length}. ${figures}`;
  inRules("score-column").textContent = compared ? "Rules that took over" : "Rules used";
  inRules("score-rows").replaceChildren(...cases.map((result) => resultRow(result, compared ? "+" : "")));
}

inRules("score").onclick = async () => {
  await runTestCases();
  // `container` keeps the page itself from scrolling. TypeScript does not know that option yet.
  const options = /** @type {const} */ ({ block: "start", container: "nearest" });
  inRules("score-result").scrollIntoView(options);
};
inRules("reload").onclick = async () => {
  if (!(await game.act("reload"))) return;
  announce("The rules were reloaded.", false);
  await showChangedRules();
};

/** @type {Panel} */
export const rulesPanel = { id: "rules", title: "Rules", uses: ["rules"], body: rulesBody, draw: drawRules };

/** @type {Panel} */
export const oddsPanel = {
  id: "odds",
  title: "Odds",
  uses: ["play"],
  body: element("div", "body"),
  draw: () => listReasons(game.odds, oddsPanel.body),
  isAvailable: game.wantsOdds,
};
on("odds", () => refresh(oddsPanel));
