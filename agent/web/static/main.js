// Wires the parts together, and holds what belongs to the whole page: theme, shortcuts and progress.

import * as api from "./api.js";
import { $, announce, isEditing } from "./dom.js";
import { restore } from "./editor.js";
import * as editor from "./editor.js";
import { on } from "./dom.js";
import * as files from "./files.js";
import * as game from "./game.js";
import "./lists.js";
import "./rules.js";

const WALK = { "[": "walk-back", "]": "walk-on" };
const PLAYING = { e: "engine", s: "step", c: "combinations", h: "hint", o: "odds", z: "undo", y: "redo", ...WALK };
const EDITING = { a: "edit-analyse", z: "edit-undo", y: "edit-redo", ...WALK };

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

// A letter is a shortcut in a list of choices too, where it would otherwise pick one.
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const shortcuts = isEditing() ? EDITING : PLAYING;
  const typing = event.target.closest("input:not([type=checkbox]), textarea, dialog");
  const reserved = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y");
  if (typing || reserved || !(key in shortcuts)) return;
  event.preventDefault();
  $(shortcuts[key === "z" && event.shiftKey ? "y" : key]).click();
});

// An open dialog makes the rest of the page inert, so Stop goes into it.
on("progress", (progress) => {
  $("busy").hidden = !progress;
  if (!progress) return;
  const parent = document.querySelector("dialog[open] form") ?? $("words");
  if ($("busy").parentNode !== parent) parent.prepend($("busy"));
  $("busy-text").textContent = progress.seconds ? `${progress.doing} (${progress.seconds} s)` : progress.doing;
  if (progress.total) $("busy-bar").value = progress.done / progress.total;
  else $("busy-bar").removeAttribute("value");
});
$("stop").onclick = () => {
  game.switchEngine(false);
  api.stop().catch((error) => announce(error.message));
};

try {
  const choices = await api.choices();
  files.offer(choices);
  for (const script of choices.scripts) await import(`./${script}`);
  const lost = await api.connect();
  await game.adopt(await api.get("state"));
  if (restore()) editor.edit();
  if (lost) announce("The server no longer has this tab's game, so this is a new one.", false);
} catch (error) {
  announce(error.message);
}
