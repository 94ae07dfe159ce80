// Starts the page, and handles what belongs to all of it: the theme, the shortcut keys and the progress bar.

import * as api from "./api.js";
import { debugPanel } from "./debug.js";
import { $, announce, find, isEditing, isTyping, on, showError } from "./dom.js";
import * as editor from "./editor.js";
import * as files from "./files.js";
import * as game from "./game.js";
import * as panels from "./panels.js";
import "./picture.js";
import { reviewPanel } from "./review.js";

const { firingsPanel, factsPanel, agendaPanel, rulesPanel, oddsPanel } = panels;
panels.setUp([firingsPanel, factsPanel, agendaPanel, rulesPanel, debugPanel, reviewPanel, oddsPanel]);

// Each shortcut key presses the button with this id.
const PROOF_KEYS = { "[": "walk-back", "]": "walk-on" };
const GAME_KEYS = { e: "engine", s: "step", c: "combinations", h: "hint", o: "odds", z: "undo", y: "redo" };
const EDITOR_KEYS = { a: "edit-analyse", z: "edit-undo", y: "edit-redo" };

// A letter is a shortcut even in a drop-down list, where the browser would use it to choose an entry.
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  /** @type {Record<string, string>} */
  const shortcuts = { ...PROOF_KEYS, ...(isEditing() ? EDITOR_KEYS : GAME_KEYS) };
  const isForBrowser = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y");
  if (isTyping(event) || isForBrowser || !(key in shortcuts)) return;
  event.preventDefault();
  $(shortcuts[key === "z" && event.shiftKey ? "y" : key]).click();
});

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  $("theme").textContent = theme === "dark" ? "Light" : "Dark";
}

setTheme(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
$("theme").onclick = () => {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme);
  setTheme(theme);
};

$("help").onclick = () => find("#help-dialog", HTMLDialogElement).showModal();
$("alert-close").onclick = () => announce("");
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog")?.close());
}

on("progress", (progress) => {
  $("busy").hidden = !progress;
  if (!progress) return;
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

try {
  files.offerChoices(await api.getChoices());
  const isGameLost = await api.connect();
  await game.showState(await api.get("state"));
  editor.restore();
  if (isGameLost) announce("The server no longer has this tab's game, so a new game was started.", false);
} catch (error) {
  showError(error);
}
