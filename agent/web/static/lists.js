// The panels that are long lists, which come in pages: the turns, the facts and the agenda.

import * as api from "./api.js";
import * as board from "./board.js";
import { announce, button, count, download, element } from "./dom.js";
import { on } from "./dom.js";
import * as game from "./game.js";
import * as panels from "./panels.js";

class Pages {
  page = 0;
  pages = 0;
  list = Object.assign(element("div", "list"), { tabIndex: 0 });
  summary = element("span", "muted count");

  // `load` takes the parameters of a request.
  constructor(tools, load) {
    const turn = (by) => load({ page: this.page + by }).catch((error) => announce(error.message));
    this.earlier = button("Earlier", () => turn(-1));
    this.later = button("Later", () => turn(1));
    const pager = element("div", "row pager", this.summary, element("span", "row end", this.earlier, this.later));
    this.nodes = [element("div", "row tools", ...tools), this.list, pager];
  }

  mount(body) {
    if (!body.firstChild) body.append(...this.nodes);
  }

  async fill(nodes, summary, { page, pages }) {
    await panels.released();
    const focused = this.list.contains(document.activeElement) && document.activeElement.dataset.key;
    this.list.replaceChildren(...nodes);
    if (focused) nodes.find((node) => node.dataset.key === focused)?.focus();
    Object.assign(this, { page, pages });
    this.summary.textContent = pages > 1 ? `${summary}, page ${page + 1} of ${pages}` : summary;
    this.earlier.hidden = this.later.hidden = pages < 2;
    this.earlier.disabled = page === 0;
    this.later.disabled = page === pages - 1;
  }

  scrollTo(node) {
    const top = node.offsetTop - this.list.scrollTop;
    if (top < 0 || top + node.offsetHeight > this.list.clientHeight) {
      this.list.scrollTop = node.offsetTop - this.list.clientHeight / 2;
    }
  }
}

function row(className, key, go, step, title, detail) {
  const node = button("", () => game.travel("goto", go), className);
  node.append(element("span", "", step), element("b", "", title), element("span", "", detail));
  node.dataset.key = key;
  return node;
}

function turnRow({ first, turn, step = "", rule, squares = "", derivation, idle, printed }) {
  const now = game.state.turn;
  const classes = `turn${first > now ? " undone" : ""}${derivation ? " derivation" : ""}`;
  const words = idle ? ["", `${count(turn - first + 1, "derivation")} that made no move`, ""] : [step, rule, squares];
  const node = row(classes, turn, { turn }, ...words);
  if (printed) node.append(element("pre", "", printed));
  node.ariaCurrent = String(first <= now && now <= turn);
  return node;
}

function sheetRow({ id, name, turn }) {
  return row("sheet", id, { sheet: id }, "↪", name, turn ? `at turn ${turn}` : "");
}

async function showHistory({ page } = {}) {
  const found = await api.get("history", { page, derivations: panels.derivations.checked });
  const { sheets, sheet, turns } = game.state;
  const at = sheets.findIndex(({ id }) => id === sheet);
  const start = found.page ? [] : [...sheets.slice(0, at).map(sheetRow), turnRow({ first: 0, turn: 0, rule: "start" })];
  const end = found.page < found.pages - 1 ? [] : sheets.slice(at + 1).map(sheetRow);
  if (!turns) end.push(element("p", "muted", "Firings and your own moves appear here. Pick one to go back to it."));
  await history.fill([...start, ...found.entries.map(turnRow), ...end], count(turns, "turn"), found);
  const current = history.list.querySelector("[aria-current=true]");
  if (current) history.scrollTo(current);
}

const history = new Pages(
  [element("label", "check", panels.derivations, "Show and step through every derivation")],
  showHistory,
);
panels.derivations.onchange = () => panels.refresh();
panels.add({
  id: "history",
  title: "Firings",
  draw(body) {
    history.mount(body);
    return showHistory();
  },
});

function addLines(id, title, noun, example) {
  const filter = Object.assign(element("input"), { type: "search", ariaLabel: "Filter" });
  filter.placeholder = `Filter, such as ${example}`;
  const attempt = (job) => job.catch((error) => announce(error.message));
  const save = async () =>
    download(await (await api.getFile(id, { filter: filter.value, download: true })).blob(), `${id}.txt`);
  const pages = new Pages([filter, button("Download", () => attempt(save()))], load);
  let linesOf = new Map(); // those on show, by the squares they are about
  let seeking = null;

  async function load({ page, square }) {
    const found = await api.get(id, { filter: filter.value, page, square }).catch(async (error) => {
      await pages.fill([], "", { page: 0, pages: 0 }); // the lines on show are of another position
      throw error;
    });
    linesOf = new Map();
    const nodes = found.lines.map(([text, squares]) => {
      const line = element("div", "line", text);
      for (const each of squares) linesOf.set(each, [...(linesOf.get(each) ?? []), line]);
      line.onmouseenter = () => board.light(squares);
      line.onmouseleave = () => board.light([]);
      return line;
    });
    const total = count(found.total, noun);
    await pages.fill(nodes, found.matching < found.total ? `${found.matching} of ${total}` : total, found);
    board.light([]);
    if (square !== undefined) lightLines(square);
  }

  function lightLines(square) {
    for (const line of pages.list.querySelectorAll(".lit")) line.classList.remove("lit");
    const lines = linesOf.get(square) ?? [];
    for (const line of lines) line.classList.add("lit");
    if (lines.length) pages.scrollTo(lines[0]);
    return lines.length > 0;
  }

  on("point", (square) => {
    clearTimeout(seeking);
    if (!panels.isOpen(id) || lightLines(square) || square === null || pages.pages < 2) return;
    seeking = setTimeout(() => attempt(load({ square })), 200);
  });
  filter.oninput = () => attempt(load({ page: 0 }));
  panels.add({
    id,
    title,
    draw(body) {
      pages.mount(body);
      return load({ page: pages.page });
    },
  });
}

addLines("facts", "Facts", "fact", "(status 2) or Group");
addLines("agenda", "Agenda", "activation", "subset");
