// The ways to get a board into the page and out of it: the dialogs, the test cases, drop and paste.

import * as api from "./api.js";
import * as dom from "./dom.js";
import { $, announce, button, capitalised, element, emit, find, isEditing, on } from "./dom.js";
import * as editor from "./editor.js";
import * as game from "./game.js";
import * as screens from "./screens.js";

/** @import { Choices, Note } from "./replies.js" */
/** @typedef {"new" | "open" | "save"} DialogName */
/** @typedef {{ blob: Blob, name: string, options: Record<string, string> }} GivenFile */

const PASTED = "Pasted text";
const SIZE_FIELDS = ["rows", "cols", "mines"];
const LEAST_SQUARES = 64; // A smaller board that was not dealt here is a puzzle, and no size for a new game.

const cases = find("#cases", HTMLSelectElement);
/** @type {Choices} */
let choices;

/** @param {DialogName} name */
const dialogOf = (name) => find(`#${name}-dialog`, HTMLDialogElement);
/** @param {DialogName} name */
const formOf = (name) => find("form", HTMLFormElement, dialogOf(name));
/** @type {(dialog: DialogName, name: string) => HTMLInputElement} */
const inputOf = (dialog, name) => find(`[name=${name}]`, HTMLInputElement, formOf(dialog));
/** @type {(dialog: DialogName, name: string) => HTMLSelectElement} */
const selectOf = (dialog, name) => find(`[name=${name}]`, HTMLSelectElement, formOf(dialog));

const fileField = inputOf("open", "file");
const textField = find("textarea", HTMLTextAreaElement, formOf("open"));

/**
 * Return the values of a dialog's fields, except its file.
 * @type {(name: DialogName) => Record<string, string>}
 */
function valuesOf(name) {
  const entries = [...new FormData(formOf(name))];
  return Object.fromEntries(entries.flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : [])));
}

/** @type {(name: DialogName, error?: string | Node) => void} */
function showDialog(name, error = "") {
  const message = find(".error", HTMLElement, formOf(name));
  message.replaceChildren(error);
  message.hidden = !error;
  game.stopEngine(); // The position must not change behind the dialog.
  if (!dialogOf(name).open) dialogOf(name).showModal();
}

/**
 * Set what a dialog does. If `submit` throws or returns an error message, the dialog stays open and shows it.
 * @type {(name: DialogName, submit: (values: Record<string, string>) => Promise<string | Node | void>) => void}
 */
function setUpDialog(name, submit) {
  find(`[data-opens=${name}]`, HTMLElement).onclick = () => showDialog(name);
  const submitButton = find(".primary", HTMLButtonElement, formOf(name));
  formOf(name).onsubmit = async (event) => {
    event.preventDefault();
    submitButton.disabled = true;
    const error = await submit(valuesOf(name)).catch(dom.messageOf);
    submitButton.disabled = false;
    if (error) return showDialog(name, error);
    closeDialogs();
  };
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  $("board").focus({ preventScroll: true });
}

/**
 * Return the Open dialog's field for one of the reader's options, or null if it has none.
 * @param {string} option
 */
function optionField(option) {
  const field = formOf("open").elements.namedItem(option);
  return field instanceof HTMLInputElement || field instanceof HTMLSelectElement ? field : null;
}

/**
 * Return a note about a file. Each remedy gets a button that fills in the Open dialog.
 * @type {(note: Note, file: GivenFile) => HTMLElement}
 */
function noteElement({ text, remedies = [] }, file) {
  const offers = remedies.flatMap(({ option, value, effect }) => {
    const field = optionField(option);
    if (!field) return [];
    const label = field.labels?.[0].firstChild?.textContent?.trim() ?? option;
    const given = value === "N" ? "" : (value ?? ""); // "N" stands for a number that only the user knows.
    const offer = button(given ? `${label}: ${given}` : label, async () => {
      await fillOpenDialog({ ...file, options: { ...file.options, [option]: given } });
      field.closest("details")?.setAttribute("open", "");
      field.focus();
    });
    return [` ${effect}, set `, offer];
  });
  return element("span", "note", dom.withFullStop(text), ...offers);
}

/** @param {GivenFile} file */
async function fillOpenDialog({ blob, options }) {
  const transfer = new DataTransfer();
  if (blob instanceof File) transfer.items.add(blob);
  const text = blob instanceof File ? "" : await blob.text();
  formOf("open").reset();
  [fileField.files, textField.value] = [transfer.files, text];
  for (const [option, value] of Object.entries(options)) {
    const field = optionField(option);
    if (field) field.value = value;
  }
  showDialog("open");
}

/**
 * Open a file, and return the error message if that fails. While the editor is open, the file becomes its draft.
 * `stray` tells the server that the text may have been pasted by accident.
 * @param {GivenFile} file
 */
async function openFile(file, stray = false) {
  const { blob, name, options } = file;
  if (blob.size > choices.largest) {
    return `${name}: the file is too large. The limit is ${Math.floor(choices.largest / 1e6)} MB.`;
  }
  try {
    const params = { name, stray, ...options };
    const reply = await (isEditing() ? api.get("draft", params, blob) : game.request("open", params, blob));
    const source = reply.draft ? crypto.getRandomValues(new Uint32Array(2)).join("-") : game.state.sheet;
    if (reply.draft) editor.open({ ...reply.draft, source }, reply.conflict);
    else await screens.showGame();
    await emit("opened", { blob, name, isDraft: Boolean(reply.draft), source, backdrop: reply.backdrop });
    const notes = (reply.notes ?? []).map((note) => noteElement(note, file));
    if (notes.length) announce(notes, false);
  } catch (error) {
    // The browser refuses to read a file that has changed since it was chosen.
    if (!(await blob.arrayBuffer().catch(() => null))) {
      fileField.value = "";
      return `${name} has changed since you chose it. Choose it again.`;
    }
    const remedies = error instanceof api.Refusal ? error.remedies : [];
    const note = noteElement({ text: dom.messageOf(error), remedies }, file);
    await emit("refused", { blob, name, note });
    return note;
  }
}

/**
 * Open what was dropped or pasted on the page. If the Open dialog is up, its options apply.
 * @param {Blob} blob
 */
async function openDropped(blob) {
  const isFile = blob instanceof File;
  const { text: _, ...options } = dialogOf("open").open ? valuesOf("open") : { text: "" };
  if (!dialogOf("open").open) closeDialogs();
  const error = await openFile({ blob, name: isFile ? blob.name : PASTED, options }, !isFile);
  if (!dialogOf("open").open) error && announce(error);
  else if (error) showDialog("open", error);
  else closeDialogs();
}

setUpDialog("new", async (values) => {
  await game.request("new", values);
  dom.remember("deal", values);
});

setUpDialog("open", async ({ text, ...options }) => {
  const file = fileField.files?.[0];
  if (!file && !text.trim()) return "Choose a file, or enter some text.";
  return openFile({ blob: file ?? new Blob([text]), name: file?.name ?? PASTED, options });
});
dialogOf("open").onclose = () => dialogOf("open").open || formOf("open").reset();
textField.oninput = () => {
  fileField.value = "";
};

setUpDialog("save", async ({ format }) => {
  const draft = isEditing() ? editor.currentDraft() : undefined;
  const response = await api.getFile("save", { format }, draft);
  const stem = (draft ?? game.state).name.replace(/\.\w+$/, "").replace(/[^\p{L}\p{N}-]+/gu, "-") || "board";
  dom.download(await response.blob(), stem + choices.writes.find(({ name }) => name === format)?.extension);
  /** @type {string[]} */
  const notes = JSON.parse(response.headers.get("X-Notes") ?? "[]");
  if (notes.length) announce(["The board was saved.", ...notes.map(capitalised)].join(" "), false);
});

// The next game has the size of this one. If this one was dealt here, it has the same wishes too.
on("new-game", () => {
  const { rows, cols, mines } = game.state;
  const last = dom.recall("deal");
  const wasDealt = String([last?.rows, last?.cols, last?.mines]) === String([rows, cols, mines]);
  const size = rows * cols >= LEAST_SQUARES && { rows, cols, mines };
  return game.act("new", { ...(wasDealt ? last : { ...valuesOf("new"), needs: null, ...size }), seed: null });
});

/** @type {(event: Event, data: DataTransfer | null) => void} */
function receive(event, data) {
  const file = data?.files[0];
  const isInField =
    event.target instanceof Element && event.target.closest("input:not([type=checkbox], [type=file]), textarea");
  // A spreadsheet copies its cells both as text and as a picture. A field takes the text.
  if (!data || (isInField && (!file || data.types.includes("text/plain")))) return;
  event.preventDefault();
  openDropped(file ?? new Blob([data.getData("text")]));
}

document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => receive(event, event.dataTransfer));
document.addEventListener("paste", (event) => receive(event, event.clipboardData));

cases.onchange = () => {
  game.act("case", { name: cases.value });
  cases.value = "";
};

/** @param {Choices["writes"][number]} format */
function formatChoice({ name, summary }) {
  const box = Object.assign(element("input"), { type: "radio", name: "format", value: name, checked: name === "mine" });
  return element("label", "check", box, element("b", "", name), element("span", "muted", summary));
}

/** @param {number[]} size The rows, the columns and the mines. */
function fillInSize(size) {
  for (const [at, field] of SIZE_FIELDS.entries()) inputOf("new", field).value = String(size[at]);
  markPreset();
}

function markPreset() {
  const size = String(SIZE_FIELDS.map((field) => inputOf("new", field).value));
  for (const preset of $("presets").querySelectorAll("button")) preset.ariaPressed = String(preset.value === size);
}

formOf("new").oninput = markPreset;

/** @param {Choices} given */
export function offerChoices(given) {
  choices = given;
  $("screenshots").hidden = api.inSite;
  cases.append(...choices.cases.map((name) => new Option(name.replace(".mine", ""), name)));
  selectOf("new", "needs").append(...choices.needs.map((name) => new Option(name)));
  selectOf("open", "format").append(
    ...choices.reads.map(({ name, summary }) => new Option(`${name}: ${summary}`, name)),
  );
  $("save-formats").append(...choices.writes.map(formatChoice));
  const { rows = 9, cols = 9, mines = 10 } = dom.recall("deal") ?? {};
  for (const [name, size] of choices.presets) {
    const preset = button(capitalised(name), () => fillInSize(size));
    preset.append(element("small", "", `${size[0]} × ${size[1]}`));
    $("presets").append(Object.assign(preset, { value: String(size) }));
  }
  fillInSize([rows, cols, mines]);
}
