// The page has a screen for each of its three uses, and one for the editor. Each shows only its own controls.
// The screen also decides which position is on show: the game, the puzzle or the editor's draft.

import { $, announce, currentScreen, emit, recall, remember } from "./dom.js";

/** @import { Screen, Use } from "./dom.js" */

const useButtons = [...$("uses").querySelectorAll("button")];
/** @type {Use} The use that the page returns to when the editor closes. */
let use = "play";

/** @param {Screen} screen */
export async function show(screen) {
  if (screen === currentScreen()) return;
  if (screen !== "editor") use = screen;
  remember("use", use);
  document.body.dataset.screen = screen;
  document.body.classList.toggle("editing", screen === "editor");
  markUse();
  await emit("screen", screen);
}

/** Leave the editor or the puzzle, and show the game. */
export const showGame = () => show(use === "practice" ? "play" : use);

/**
 * Show the use that was chosen before the page was reloaded, or else the given one.
 * @param {Use} otherwise
 */
export const restore = (otherwise) => show(recall("use") ?? otherwise);

function markUse() {
  for (const button of useButtons) button.ariaCurrent = String(button.value === use);
}

markUse();
for (const button of useButtons) {
  button.onclick = () => {
    announce("");
    show(/** @type {Use} */ (button.value)).then(() => remember("use", use));
  };
}
