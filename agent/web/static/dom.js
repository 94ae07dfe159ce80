// Helpers for the document, and the events that the scripts send to each other.
// Text reaches the page only as text nodes, so a file's name or comment is never read as HTML.

/** @import { Backdrop, Odds, Progress, Square, State } from "./replies.js" */

/** @typedef {"play" | "practice" | "rules"} Use What the user came to do. */
/** @typedef {Use | "editor"} Screen */

/**
 * @typedef {object} Events The value that comes with each event.
 * @property {State} state The server has sent a new state.
 * @property {Progress | null} progress Slow work is going on, or has ended.
 * @property {Square | null} point The user points at a square, or at none.
 * @property {Odds | null} odds The odds on the board have changed.
 * @property {boolean} odds-switched The user has switched the odds on or off.
 * @property {{ rows: number, cols: number, symbols: string, source?: string | null } | null} draft
 *   The editor has changed, or has closed.
 * @property {{ blob: Blob, name: string, isDraft: boolean, source: string, backdrop?: Backdrop | null }} opened
 *   A file has been opened. `source` is that of its draft, or else the id of its board.
 * @property {{ blob: Blob, name: string, note: HTMLElement }} refused A file could not be read. `note` says why.
 * @property {Screen} screen The page has changed to this screen.
 * @property {string} open-panel The user asks for the panel with this id.
 * @property {null} new-game The user asks for another game like this one.
 */

/** @type {{ [Name in keyof Events]?: ((value: Events[Name]) => unknown)[] }} */
const listeners = {};

/** @type {<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => unknown) => void} */
export function on(name, listener) {
  listeners[name] ??= [];
  listeners[name].push(listener);
}

/** @type {<Name extends keyof Events>(name: Name, value: Events[Name]) => Promise<unknown>} */
export const emit = (name, value) => Promise.all((listeners[name] ?? []).map((listener) => listener(value)));

/**
 * Return the element that matches a selector. It is an error if there is none of that type.
 * @type {<T extends Element>(selector: string, type: new () => T, within?: ParentNode) => T}
 */
export function find(selector, type, within = document) {
  const node = within.querySelector(selector);
  if (node instanceof type) return node;
  throw new TypeError(`The page has no ${type.name} that matches ${selector}.`);
}

/** @param {string} id */
export const $ = (id) => find(`#${id}`, HTMLElement);
/** @param {string} id */
export const $button = (id) => find(`#${id}`, HTMLButtonElement);
/** @param {string} id */
export const $input = (id) => find(`#${id}`, HTMLInputElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * Return one of the icons that are drawn at the end of index.html.
 * @param {string} name
 */
export const icon = (name) => svg("svg", { class: "icon" }, svg("use", { href: `#i-${name}` }));

/** @type {(label: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export function button(label, onclick, className = "") {
  return Object.assign(element("button", className, label), { type: "button", onclick });
}

/** @type {(match: string, digits: string) => string} */
const powerOfTen = (_, digits) => `\u00a0×\u00a010${digits.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)])}`;

/**
 * Return the nodes of a text, such that no "(row, col)" is broken across two lines, and a power of ten is raised.
 * @param {string} text
 */
export function prose(text) {
  const parts = text.replace(/ x 10\^(\d+)/g, powerOfTen).split(/(\(\d+, \d+\))/);
  return parts.map((part, at) => (at % 2 ? element("span", "place", part) : part));
}

/** @param {string} id */
export const isOn = (id) => $(id).ariaPressed === "true" || $(id).ariaChecked === "true";
export const hasTouch = matchMedia("(pointer: coarse)").matches;
export const currentScreen = () => /** @type {Screen} */ (document.body.dataset.screen);
export const isEditing = () => currentScreen() === "editor";
export const isGameOnShow = () => currentScreen() === "play" || currentScreen() === "rules";

/**
 * Store a value as JSON. If it does not fit, remove the older value, so that it cannot come back.
 * @type {(key: string, value: unknown, storage?: Storage) => void}
 */
export function remember(key, value, storage = sessionStorage) {
  try {
    storage.setItem(key, JSON.stringify(value));
  } catch {
    storage.removeItem(key);
  }
}

/** @type {(key: string, storage?: Storage) => any} Return what `remember` stored, or null. */
export const recall = (key, storage = sessionStorage) => JSON.parse(storage.getItem(key) ?? "null");

/** @param {Event} event */
export const isTyping = ({ target }) =>
  target instanceof Element && target.closest("input:not([type=checkbox]), textarea, dialog") !== null;

/**
 * Show a message above the card. An empty message hides the last one.
 * @param {string | Node | Node[]} message
 */
export function announce(message, isError = true) {
  const nodes = [message || []].flat();
  $("alert").hidden = !nodes.length;
  $("alert").className = isError ? "" : "notice";
  $("alert-text").replaceChildren(...nodes);
  if (nodes.length) $("alert").scrollIntoView({ block: "nearest" });
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
/** @param {unknown} error */
export const showError = (error) => announce(messageOf(error));

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {string} text */
export const withFullStop = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);
/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(blob: Blob, name: string) => void} */
export function download(blob, name) {
  const link = element("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}
