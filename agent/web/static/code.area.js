// A text area for Python, with line numbers, colours, indenting, and notes beside lines.
// The user types into a transparent <textarea>, which lies over a coloured copy of its text.

import { element } from "./dom.js";

/** @typedef {[className: string, text: string][]} Pieces */
/** @typedef {{ line: number, text: string, isFault: boolean }} LineNote Lines count from 1. */

const INDENT = "    ";

export class CodeArea {
  input = element("textarea");
  #copy = Object.assign(element("div", "code-copy"), { ariaHidden: "true" });
  node = element("div", "code-area", element("div", "code-sheet", this.#copy, this.input));
  /** @type {Map<string, Pieces>} A line that is being typed has no colours, but the others keep theirs. */
  #piecesByText = new Map();
  /** @type {Pieces[] | undefined} */
  #pieces;
  /** @type {LineNote[]} */
  #notes = [];
  #isHighlighting = false;
  #tabLeaves = false;
  #highlight;

  /** @param {(text: string) => Promise<Pieces[] | undefined>} highlight */
  constructor(highlight) {
    this.#highlight = highlight;
    const attributes = { wrap: "off", spellcheck: "false", autocapitalize: "off", autocorrect: "off" };
    for (const [name, value] of Object.entries(attributes)) this.input.setAttribute(name, value);
    this.input.addEventListener("input", () => this.#textChanged());
    this.input.addEventListener("keydown", (event) => this.#pressKey(event));
    this.input.addEventListener("beforeinput", (event) => this.#keepIndent(event));
    this.input.addEventListener("scroll", () => this.input.scrollTo(0, 0)); // Only the two together may scroll.
  }

  get text() {
    return this.input.value;
  }

  set text(text) {
    this.input.value = text;
    this.#textChanged();
  }

  /**
   * Replace all the text, in a way that the user can undo.
   * @param {string} text
   */
  replaceAll(text) {
    this.#replace(0, this.text.length, text);
    this.goTo(1);
  }

  /** @param {LineNote[]} notes They are shown until the text next changes. */
  annotate(notes) {
    this.#notes = notes;
    this.#draw();
  }

  /** @param {number} line */
  scrollTo(line) {
    const row = this.#copy.children[line - 1];
    if (row instanceof HTMLElement) this.node.scrollTo(0, row.offsetTop - this.node.clientHeight / 2);
  }

  /** @param {number} line */
  goTo(line) {
    const start = this.text.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(start, start);
    this.scrollTo(line);
  }

  async #textChanged() {
    [this.#notes, this.#pieces] = [[], undefined];
    this.#draw();
    if (this.#isHighlighting) return;
    this.#isHighlighting = true;
    let text;
    let pieces;
    do {
      text = this.text;
      pieces = await this.#highlight(text).catch(() => undefined);
      if (pieces) this.#piecesByText = new Map(pieces.map((line) => [line.map(([, part]) => part).join(""), line]));
    } while (pieces && text !== this.text);
    [this.#pieces, this.#isHighlighting] = [pieces, false];
    this.#draw();
  }

  #draw() {
    const rows = this.text.split("\n").map((text, at) => {
      const pieces = this.#pieces?.[at] ?? this.#piecesByText.get(text) ?? [["", text]];
      const row = element("div", "", ...pieces.map(([name, part]) => (name ? element("span", name, part) : part)));
      for (const note of this.#notes.filter(({ line }) => line === at + 1)) {
        row.append(element("i", "", note.text));
        if (note.isFault) row.className = "fault";
      }
      return row;
    });
    this.#copy.replaceChildren(...rows);
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    if (event.key === "Tab" && !this.#tabLeaves) {
      event.preventDefault();
      this.#indent(event.shiftKey);
    }
    if (event.key !== "Shift") this.#tabLeaves = event.key === "Escape";
  }

  /** @param {boolean} isBack */
  #indent(isBack) {
    const { selectionStart: start, selectionEnd: end } = this.input;
    if (start === end && !isBack) return this.#replace(start, end, INDENT);
    const first = start - this.#lineBefore(start).length;
    const last = `${this.text}\n`.indexOf("\n", Math.max(start, end - 1));
    const lines = this.text.slice(first, last);
    const moved = isBack ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (moved === lines) return;
    this.#replace(first, last, moved);
    const caret = Math.max(first, start + moved.length - lines.length);
    if (start === end) this.input.setSelectionRange(caret, caret);
    else this.input.setSelectionRange(first, first + moved.length);
  }

  /**
   * Indent a new line like the last, and let Backspace remove a whole level.
   * @param {InputEvent} event
   */
  #keepIndent(event) {
    const { selectionStart: start, selectionEnd: end } = this.input;
    const before = this.#lineBefore(start);
    if (event.inputType === "insertLineBreak") {
      event.preventDefault();
      this.#replace(start, end, `\n${before.match(/^\s*/)}${/^[^#]*:\s*(#.*)?$/.test(before) ? INDENT : ""}`);
    } else if (event.inputType === "deleteContentBackward" && start === end && /^( {4})+$/.test(before)) {
      event.preventDefault();
      this.#replace(start - INDENT.length, end, "");
    }
  }

  /** @param {number} at */
  #lineBefore(at) {
    return this.text.slice(this.text.slice(0, at).lastIndexOf("\n") + 1, at);
  }

  /** @type {(start: number, end: number, text: string) => void} */
  #replace(start, end, text) {
    this.input.focus();
    this.input.setSelectionRange(start, end);
    document.execCommand(text ? "insertText" : "delete", false, text); // No other way keeps the browser's undo.
  }
}
