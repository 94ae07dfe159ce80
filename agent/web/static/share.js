// Share: a link that holds the position on show and the square in question. It holds no hidden mine and no code.
// All of it is after the `#`, so it is never sent to the host. An example:
// #size=2x4&mines=2&square=0,1&board=HHHH/1111

import * as api from "./api.js";
import { $, announce, button, element, find, isEditing, messageOf, showError } from "./dom.js";
import * as editor from "./editor.js";
import * as game from "./game.js";
import * as screens from "./screens.js";
import * as stage from "./stage.js";

/** @import { Draft, Edge, Square } from "./replies.js" */

const LINK = /^\S*#((?:size|mines|cut|square|board)(?:=|%3D)\S*)$/i;
const PARTS = ["size", "mines", "cut", "square", "board"];
const CLOSED = /[HF?]/; // Only such a square can be in question.
const NAME = "Shared position";

const field = Object.assign(element("input"), { readOnly: true, onfocus: () => field.select() });
const about = element("p", "muted");
const copyButton = button("Copy link", copyLink, "primary");
const dialog = Object.assign(element("dialog"), { ariaLabel: "Share" });
const closeButton = button("Close", () => dialog.close());
const buttons = element("div", "row buttons", closeButton, copyButton);
const form = element("form", "", element("h2", "", "Share"), about, element("label", "", "Link", field), buttons);
dialog.append(Object.assign(form, { method: "dialog" }));
document.body.append(dialog);

/**
 * The board comes last, so a link that was cut short no longer fits its size.
 * @type {(draft: Draft, square: Square | null) => string}
 */
function linkTo({ lines, mines, cut }, square) {
  const cols = lines[0].length;
  const parts = {
    size: `${lines.length}x${cols}`,
    mines: mines ?? "",
    cut: cut.join(","),
    square: square === null ? "" : `${Math.floor(square / cols)},${square % cols}`,
    board: lines.join("/").replaceAll("?", "%3F"),
  };
  const given = Object.entries(parts).filter(([, value]) => value !== "");
  return `${location.origin}${location.pathname}#${given.map((part) => part.join("=")).join("&")}`;
}

/** @type {(fragment: string) => { draft: Draft, square: Square | null }} */
function readLink(fragment) {
  // Some mail and chat programs escape the signs in a link.
  const parts = new URLSearchParams(fragment.replace(/%3D/gi, "=").replace(/&amp;|%26/g, "&"));
  /** @type {(name: string, form: RegExp) => string} */
  const part = (name, form) => {
    const value = parts.get(name) ?? "";
    if (!form.test(value)) throw new Error(`its part "${name}" is damaged`);
    return value;
  };
  const [rows, cols] = part("size", /^\d+x\d+$/)
    .split("x")
    .map(Number);
  const lines = part("board", /^[HF0-8~?/]*$/).split("/");
  if (lines.length !== rows || lines.some((line) => line.length !== cols)) {
    throw new Error("a part of its board is missing. Check that you copied the whole link");
  }
  const unknown = [...parts.keys()].find((name) => !PARTS.includes(name));
  if (unknown !== undefined) throw new Error(`it has an unknown part, "${unknown}"`);
  const mines = part("mines", /^\d{0,9}$/);
  const cut = /** @type {Edge[]} */ (
    part("cut", /^[a-z,]*$/)
      .split(",")
      .filter(Boolean)
  );
  const [row, col] = part("square", /^(\d+,\d+)?$/)
    .split(",")
    .map(Number);
  if (row >= rows || col >= cols) throw new Error(`its square (${row}, ${col}) is not on its board`);
  if (col !== undefined && !CLOSED.test(lines[row][col])) throw new Error(`its square (${row}, ${col}) is not hidden`);
  return {
    draft: { kind: "position", name: NAME, comment: "", lines, mines: mines ? Number(mines) : null, cut, start: null },
    square: col === undefined ? null : row * cols + col,
  };
}

async function share() {
  const asked = stage.squareInQuestion();
  const draft = isEditing() ? editor.currentDraft() : (await api.get("draft")).draft;
  if (draft.kind !== "position") {
    return announce("A link cannot hold hidden mines. Press Use this board and share its position, or press Save.");
  }
  const square = asked !== null && CLOSED.test(draft.lines.join("")[asked]) ? asked : null;
  field.value = linkTo(draft, square);
  about.textContent = [
    `The link holds this position${square === null ? "" : " and the square in question"}, but not the hidden mines.`,
    api.inSite ? "" : "It opens only on this computer. Others can paste it into their own workbench.",
  ].join(" ");
  copyButton.textContent = "Copy link";
  dialog.showModal();
}

function copyLink() {
  field.select();
  // navigator.clipboard does not exist on a host without HTTPS.
  if (document.execCommand("copy")) copyButton.textContent = "Copied";
}

/** @param {string} fragment */
async function open(fragment) {
  try {
    const { draft, square } = readLink(fragment);
    await game.request("use", { name: NAME }, draft);
    announce("");
    await screens.showGame();
    await (square === null ? game.switchOdds(true) : game.askAbout(square));
  } catch (error) {
    announce(`The link cannot be opened: ${messageOf(error)}.`.replace(/\.\.$/, "."));
  }
}

/** Open the position in the page's address, if it has one. It then leaves the address, so a reload keeps the game. */
export async function openLink() {
  const fragment = location.hash.match(LINK)?.[1];
  if (!fragment) return;
  history.replaceState(null, "", location.pathname);
  await open(fragment);
}

/**
 * If the text is a link, open it before the event's other listeners can read it as a board.
 * @type {(event: Event, text?: string) => void}
 */
function takeLink(event, text = "") {
  const fragment = text.trim().match(LINK)?.[1];
  if (!fragment) return;
  takeOver(event);
  open(fragment);
}

/** @type {(event: Event, data: DataTransfer | null) => void} */
function takeSentLink(event, data) {
  const isOtherText = event.target instanceof Element && event.target.matches("textarea:not(#open-dialog *)");
  if (!isOtherText) takeLink(event, data?.getData("text"));
}

/**
 * Keep an event from the page's usual handlers, and close any dialog, which would hide the result.
 * @param {Event} event
 */
export function takeOver(event) {
  event.preventDefault();
  event.stopPropagation();
  for (const each of document.querySelectorAll("dialog")) each.close();
}

$("share").hidden = false;
$("share").onclick = () => share().catch(showError);
addEventListener("hashchange", () => game.state && openLink());
addEventListener("paste", (event) => takeSentLink(event, event.clipboardData), { capture: true });
addEventListener("drop", (event) => takeSentLink(event, event.dataTransfer), { capture: true });
// A phone's keyboard can enter a copied link without a paste event.
const typed = find("#open-dialog textarea", HTMLTextAreaElement);
$("open-dialog").addEventListener("submit", (event) => takeLink(event, typed.value), { capture: true });
