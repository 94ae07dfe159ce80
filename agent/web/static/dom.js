// Text reaches the page only as text nodes, so a file's name or comment stays text.

export const $ = (id) => document.getElementById(id);

export function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A sentence in which no "(row, col)" breaks across lines.
export function prose(text) {
  return text.split(/(\(\d+, \d+\))/).map((part, at) => (at % 2 ? element("span", "place", part) : part));
}

export function button(label, onclick, className = "") {
  return Object.assign(element("button", className, label), { type: "button", onclick });
}

export const isOn = (id) => $(id).ariaPressed === "true" || $(id).ariaChecked === "true";
export const isEditing = () => document.body.classList.contains("editing");

// It stands under the board, never over it. `content` is a sentence, or a list of nodes.
export function announce(content, isError = true) {
  const nodes = [content || []].flat();
  $("alert").hidden = !nodes.length;
  $("alert").className = isError ? "" : "notice";
  $("alert-text").replaceChildren(...nodes);
  if (nodes.length) $("alert").scrollIntoView({ block: "nearest" });
}

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function download(blob, name) {
  const link = element("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

// What the modules tell each other, so that none need know who is listening.

const listeners = {};

export function on(event, listener) {
  (listeners[event] ??= []).push(listener);
}

export const emit = (event, value) => Promise.all((listeners[event] ?? []).map((listener) => listener(value)));
