// The status line above the board, and the card of words below it.

import { paint } from "./board.js";
import { $, count, element, prose } from "./dom.js";

export function showStatus({ name, rows, cols, mines }, pill, pillClass = "") {
  $("name").textContent = name;
  $("size").textContent = `${rows} × ${cols}, ${count(mines, "mine")}`;
  $("left").textContent = pill;
  $("left").className = `pill ${pillClass}`;
}

export function showCard(title, text, note = "", legend = []) {
  $("card-title").textContent = title;
  $("card-text").replaceChildren(...prose(text));
  $("card-note").textContent = note;
  $("legend").replaceChildren(
    ...legend.map((look) => element("span", "", paint(element("div"), look), look.label)),
  );
}
