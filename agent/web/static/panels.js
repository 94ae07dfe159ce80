// The side panel, which has a tab for each module that asks for one.

import * as board from "./board.js";
import { $, button, element } from "./dom.js";
import { on } from "./dom.js";
import * as stage from "./stage.js";

export const derivations = Object.assign(element("input"), { type: "checkbox" });

const panels = [];
let current = null;
let state = null;
let release = null;

// `draw(body, state)` is called when the panel opens, and with each new state while it is open.
export function add({ id, title, draw, when = () => true, last = false }) {
  const tab = button(title, () => {
    stage.show(null);
    open(id);
  });
  tab.role = "tab";
  tab.hidden = true;
  panels.push({ id, draw, when, last, tab, body: element("div", "body") });
  panels.sort((one, other) => one.last - other.last);
  $("tabs").replaceChildren(...panels.map((panel) => panel.tab));
  if (state) refresh(id);
}

export function open(id) {
  current = panels.find((panel) => panel.id === id);
  board.light([]);
  return refresh();
}

export const isOpen = (id) => current?.id === id;

// With an id, only if that panel is the open one.
export async function refresh(id) {
  if (!current?.when(state)) current = panels[0];
  const panel = current;
  for (const each of panels) {
    each.tab.hidden = !each.when(state);
    each.tab.ariaSelected = String(each === panel);
  }
  if (id && id !== panel.id) return;
  if (!panel.body.isConnected) $("panel").replaceChildren(panel.body);
  await released();
  try {
    $("panel-error").hidden = true;
    await panel.draw(panel.body, state);
  } catch (error) {
    $("panel-error").hidden = false;
    $("panel-error").textContent = error.message;
  }
}

// A click is lost if what it began on is replaced before it ends. So a redraw awaits this.
let pressed = null;
export const released = () => pressed;

$("panel").addEventListener("pointerdown", () => (pressed ??= new Promise((resolve) => (release = resolve))));
for (const type of ["pointerup", "pointercancel", "pointermove"]) {
  window.addEventListener(type, (event) => {
    if (!pressed || event.buttons) return;
    setTimeout(release);
    pressed = null;
  });
}

on("state", (next) => {
  state = next;
  return refresh();
});
