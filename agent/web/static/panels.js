// The side panel: past firings, facts, the agenda and the rules. Long lists come in pages.

import * as api from "./api.js";
import * as board from "./board.js";
import { $, announce, count, download, element } from "./dom.js";
import * as game from "./game.js";

const list = $("list");
let open = "history";
let paging = { page: 0, pages: 0 };
let lineOf = new Map(); // the lines on show, by the squares they are about
let seeking = null;

const VIEWS = { history: showHistory, facts: showLines, agenda: showLines, rules: showRules };

export async function refresh(params = {}) {
  try {
    await VIEWS[open](params);
  } catch (error) {
    fill([element("p", "error", error.message)], "");
  }
}

function fill(nodes, summary, { page = 0, pages = 0 } = {}) {
  const focused = list.contains(document.activeElement) && document.activeElement.dataset.key;
  list.replaceChildren(...nodes);
  if (focused) [...list.querySelectorAll("[data-key]")].find((n) => n.dataset.key === focused)?.focus();
  paging = { page, pages };
  $("count").textContent = pages > 1 ? `${summary}, page ${page + 1} of ${pages}` : summary;
  $("earlier").hidden = $("later").hidden = pages < 2;
  $("earlier").disabled = page === 0;
  $("later").disabled = page === pages - 1;
}

function scrollTo(node) {
  const top = node.offsetTop - list.scrollTop;
  if (top < 0 || top + node.offsetHeight > list.clientHeight) {
    list.scrollTop = node.offsetTop - list.clientHeight / 2;
  }
}

async function showHistory({ page }) {
  const found = await api.get("history", { page });
  if (open !== "history") return;
  const start = { turn: 0, rule: "start", squares: "" };
  const nodes = [...(found.page ? [] : [start]), ...found.entries].map((entry) => {
    const squares = entry.more ? `${entry.squares.replace(" and", ",")} +${entry.more}` : entry.squares;
    const button = element(
      "button",
      entry.turn > game.state.turn ? "turn undone" : "turn",
      element("span", "", entry.step ?? ""),
      element("b", "", entry.rule),
      element("span", "", squares),
    );
    button.dataset.key = entry.turn;
    button.ariaCurrent = String(entry.turn === game.state.turn);
    button.onclick = () => game.travel("goto", { turn: entry.turn });
    return button;
  });
  if (!found.entries.length) {
    nodes.push(element("p", "muted", "Firings and your own moves appear here. Pick one to go back to it."));
  }
  fill(nodes, count(game.state.turns, "turn"), found);
  const current = list.querySelector("[aria-current=true]");
  if (current) scrollTo(current);
}

async function showLines({ page, square }) {
  const view = open;
  page ??= square === undefined ? paging.page : undefined;
  const found = await api.get(view, { filter: $("filter").value, page, square });
  if (open !== view) return;
  lineOf = new Map();
  const nodes = found.lines.map(([text, squares]) => {
    const line = element("div", "line", text);
    for (const each of squares) lineOf.set(each, [...(lineOf.get(each) ?? []), line]);
    line.onmouseenter = () => board.light(squares);
    line.onmouseleave = () => board.light([]);
    return line;
  });
  const total = count(found.total, view === "facts" ? "fact" : "activation");
  fill(nodes, found.matching < found.total ? `${found.matching} of ${total}` : total, found);
  board.light([]);
  if (square !== undefined) lightLines(square);
}

function lightLines(square) {
  for (const line of list.querySelectorAll(".lit")) line.classList.remove("lit");
  const lines = lineOf.get(square) ?? [];
  for (const line of lines) line.classList.add("lit");
  if (lines.length) scrollTo(lines[0]);
  return lines.length > 0;
}

export function point(square) {
  clearTimeout(seeking);
  if (VIEWS[open] !== showLines || lightLines(square) || square === null) return;
  if (paging.pages > 1) seeking = setTimeout(() => refresh({ square }), 200);
}

function showRules() {
  const { rules, ruleFile, ruleError } = game.state;
  $("reload").hidden = !ruleFile;
  $("rule-file").textContent = ruleFile ? `From ${ruleFile}` : "";
  $("rule-error").hidden = !ruleError;
  $("rule-error").textContent = `${ruleError} (The rules from before are still in play.)`;
  const nodes = rules.map(({ name, about, on, fired }) => {
    const box = Object.assign(element("input"), { type: "checkbox", checked: on, ariaLabel: name });
    box.dataset.key = name;
    box.onchange = () => changeRules("rule", { name, on: box.checked });
    const firings = element("span", "muted", fired ? `fired ${count(fired, "time")}` : "");
    return element("label", "rule", box, element("b", "", name), firings, element("span", "muted", about));
  });
  fill(nodes, `${rules.filter((rule) => rule.on).length} of ${count(rules.length, "rule")} on`);
}

async function changeRules(action, params) {
  await game.act(action, params);
  if ($("score-result").textContent) await score();
}

async function score() {
  const { outcomes } = await api.get("score").catch((error) => announce(error.message) ?? {});
  const failed = outcomes?.filter(([, outcome]) => outcome !== "solved");
  const names = failed?.map(([name, outcome]) => `${name} (${outcome})`).join(", ");
  $("score-result").textContent = outcomes
    ? `Solved ${outcomes.length - failed.length} of ${outcomes.length}.${names && ` Not solved: ${names}.`}`
    : "";
}

for (const view of Object.keys(VIEWS)) {
  $(`tab-${view}`).onclick = () => {
    $(`tab-${open}`).ariaSelected = "false";
    open = view;
    $(`tab-${open}`).ariaSelected = "true";
    $("search").hidden = VIEWS[open] !== showLines;
    $("rule-tools").hidden = open !== "rules";
    $("filter").value = "";
    $("filter").placeholder = `Filter, such as ${open === "facts" ? "(status 2)" : "subset"}`;
    fill([], "");
    refresh();
  };
}
$("filter").oninput = () => refresh({ page: 0 });
$("earlier").onclick = () => refresh({ page: paging.page - 1 });
$("later").onclick = () => refresh({ page: paging.page + 1 });
$("score").onclick = score;
$("reload").onclick = async () => {
  await changeRules("reload");
  if (!game.state.ruleError) announce("The rules were reloaded.", false);
};
$("download").onclick = async () => {
  const response = await api.getFile(open, { filter: $("filter").value, download: true });
  download(await response.blob(), `${open}.txt`);
};
