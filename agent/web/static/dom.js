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

export function announce(text, isError = true) {
  $("alert").hidden = !text;
  $("alert").className = isError ? "" : "notice";
  $("alert-text").textContent = text ?? "";
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function download(blob, name) {
  const link = element("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}
