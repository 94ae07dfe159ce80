// Starts the page, and handles what belongs to all of it: the theme, the menu, the shortcut keys and the progress bar.

import * as api from "./api.js";
import { codePanel } from "./code.js";
import { debugPanel } from "./debug.js";
import { $, announce, currentScreen, find, isTyping, on, showError } from "./dom.js";
import * as editor from "./editor.js";
import * as files from "./files.js";
import * as game from "./game.js";
import * as panels from "./panels.js";
import "./picture.js";
import "./practice.js";
import { reviewPanel } from "./review.js";
import * as screens from "./screens.js";
import { openLink } from "./share.js";

const { movesPanel, firingsPanel, factsPanel, agendaPanel, rulesPanel, oddsPanel } = panels;
panels.setUp([
  movesPanel,
  firingsPanel,
  codePanel,
  factsPanel,
  agendaPanel,
  rulesPanel,
  debugPanel,
  reviewPanel,
  oddsPanel,
]);

// Each shortcut key presses the button with this id.
const PROOF_KEYS = { "[": "walk-back", "]": "walk-on" };
const GAME_KEYS = {
  ...{ e: "engine", s: "step", c: "combinations", h: "hint", o: "odds", z: "undo", y: "redo" },
  ...{ ",": "previous-click", ".": "next-click" },
};
const KEYS = {
  play: GAME_KEYS,
  rules: GAME_KEYS,
  practice: { h: "puzzle-answer", n: "puzzle-next" },
  editor: { a: "edit-analyse", z: "edit-undo", y: "edit-redo" },
};

// A letter is a shortcut even in a drop-down list, where the browser would use it to choose an entry.
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  /** @type {Record<string, string>} */
  const shortcuts = { ...PROOF_KEYS, ...KEYS[currentScreen()] };
  const isForBrowser = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y");
  if (!game.state || isTyping(event) || isForBrowser || !(key in shortcuts)) return;
  event.preventDefault();
  $(shortcuts[key === "z" && event.shiftKey ? "y" : key]).click();
});

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  $("theme-name").textContent = theme === "dark" ? "Light" : "Dark";
}

setTheme(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
$("theme").onclick = () => {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme);
  setTheme(theme);
};

// On a narrow screen the header's buttons are in a menu, which closes when one is used.
for (const type of ["click", "change"]) {
  $("menu").addEventListener(type, ({ target }) => {
    if (target instanceof HTMLSelectElement === (type === "change")) $("menu").togglePopover(false);
  });
}

// On a phone the lists are below the first screen, so a choice in one scrolls back to the board.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest(".turn, .sheet, .reason, .topic")) scrollTo({ top: 0 });
});
on("screen", () => scrollTo({ top: 0 }));

$("help").onclick = () => find("#help-dialog", HTMLDialogElement).showModal();
$("alert-close").onclick = () => announce("");
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog")?.close());
}

on("progress", (progress) => {
  $("busy").hidden = !progress;
  if (!progress) return;
  $("stop").hidden = Boolean(progress.loading);
  // An open dialog blocks the rest of the page, so the progress bar and its Stop button move into the dialog.
  const parent = document.querySelector("dialog[open] form") ?? $("words");
  if ($("busy").parentNode !== parent) parent.prepend($("busy"));
  $("busy-text").textContent = progress.seconds ? `${progress.doing} (${progress.seconds} s)` : progress.doing;
  const bar = find("#busy-bar", HTMLProgressElement);
  if (progress.total) bar.value = progress.done / progress.total;
  else bar.removeAttribute("value");
});
$("stop").onclick = () => {
  game.stopEngine();
  api.stop().catch(showError);
};

// The controls do nothing until there is a board.
const controls = [find("header", HTMLElement), $("dock")];
try {
  for (const each of controls) each.inert = true;
  files.offerChoices(await api.getChoices());
  const isGameLost = await api.connect();
  await game.showState(await api.get("state"));
  for (const each of controls) each.inert = false;
  await screens.restore(game.state.ruleFile ? "rules" : "play");
  editor.restore();
  await openLink();
  if (isGameLost) announce("This tab's game could not be opened, so a new game was started.", false);
} catch (error) {
  showError(error);
}
