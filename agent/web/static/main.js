// Wires the parts together, and holds what belongs to the whole page: theme and shortcuts.

import * as api from "./api.js";
import { $, announce } from "./dom.js";
import "./editor.js";
import * as files from "./files.js";
import * as game from "./game.js";
import * as panels from "./panels.js";

const SHORTCUTS = { e: "engine", s: "step", c: "combinations", h: "hint", o: "odds", z: "undo", y: "redo" };

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  $("theme").textContent = theme === "dark" ? "Light" : "Dark";
}

setTheme(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
$("theme").onclick = () => {
  localStorage.setItem("theme", $("theme").textContent.toLowerCase());
  setTheme(localStorage.getItem("theme"));
};

$("help").onclick = () => $("help-dialog").showModal();
$("alert-close").onclick = () => announce("");
for (const button of document.querySelectorAll("[data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  const reserved = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y");
  if (typing || reserved || !(key in SHORTCUTS) || document.body.classList.contains("editing")) return;
  event.preventDefault();
  $(key === "z" && event.shiftKey ? "redo" : SHORTCUTS[key]).click();
});

game.listeners.pointed = panels.point;
game.listeners.changed = (state) => {
  files.showCase(state);
  return panels.refresh();
};
game.showBoard(true);

try {
  files.offer(await api.choices());
  const lost = await api.connect();
  await game.adopt(await api.get("state"));
  if (lost) announce("The server no longer has this tab's game, so this is a new one.", false);
} catch (error) {
  announce(error.message);
}
