// Ways to get a board in and out: the dialogs, the test cases, drop and paste.

import * as api from "./api.js";
import { $, announce, button, capitalised, download, element, isEditing } from "./dom.js";
import { cropped } from "./editor.js";
import * as editor from "./editor.js";
import { emit, on } from "./dom.js";
import * as game from "./game.js";

const PASTED = "Pasted text";

let choices = null;

const formOf = (name) => $(`${name}-dialog`).querySelector("form");
const valuesOf = (name) => Object.fromEntries(new FormData(formOf(name)));

function show(name, ...message) {
  const error = formOf(name).querySelector(".error");
  error.replaceChildren(...message);
  error.hidden = !message.length;
  if (!$(`${name}-dialog`).open) $(`${name}-dialog`).showModal();
}

// A dialog stays open, with the message, until what it asks for works.
function dialog(name, submit) {
  const form = formOf(name);
  for (const opener of document.querySelectorAll(`[data-opens=${name}]`)) opener.onclick = () => show(name);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const primary = form.querySelector(".primary");
    primary.disabled = true;
    try {
      await submit(valuesOf(name));
      $(`${name}-dialog`).close();
      $("board").focus();
    } catch (error) {
      show(name, error.nodes ?? error.message);
    }
    primary.disabled = false;
  };
}

// A remedy is a value for one of the Open dialog's fields. Its button puts it there, with the upload.
function worded({ text, remedies = [] }, upload) {
  const fields = formOf("open").elements;
  const offers = remedies
    .filter(({ option }) => fields[option])
    .flatMap(({ option, value, effect }) => {
      const label = fields[option].labels[0].firstChild.textContent.trim();
      const given = value === "N" ? "" : value;
      const offer = button(given ? `${label}: ${given}` : label, async () => {
        await fillOpen({ ...upload, options: { ...upload.options, [option]: given } });
        fields[option].focus();
      });
      return [offer, ` ${effect}.`];
    });
  return element("span", "note", /[.?]$/.test(text) ? text : `${text}.`, ...offers);
}

async function fillOpen({ blob, options }) {
  const fields = formOf("open").elements;
  const files = new DataTransfer();
  if (blob instanceof File) files.items.add(blob);
  const text = blob instanceof File ? "" : await blob.text();
  formOf("open").reset();
  [fields.file.files, fields.text.value] = [files.files, text];
  for (const [option, value] of Object.entries(options)) fields[option].value = value;
  show("open");
}

// In the editor it becomes the draft. So does a position that cannot be, to show why.
async function open(upload, stray = false) {
  const { blob, name, options } = upload;
  try {
    if (blob.size > choices.largest)
      throw new Error(`${name}: the file is over the limit of ${Math.floor(choices.largest / 1e6)} MB`);
    const params = { name, stray, ...options };
    const found = await (isEditing() ? api.get("draft", params, blob) : game.request("open", params, blob));
    if (found.draft) editor.edit(found.draft, found.conflict);
    await emit("opened", { blob, name, isDraft: Boolean(found.draft), backdrop: found.backdrop });
    if (found.notes.length)
      announce(
        found.notes.map((note) => worded(note, upload)),
        false,
      );
  } catch (error) {
    error.nodes = worded({ text: error.message, remedies: error.remedies }, upload);
    throw error;
  }
}

function openUnasked(blob, name) {
  return open({ blob, name, options: {} }, name === PASTED).catch((error) => announce(error.nodes));
}

dialog("new", (fields) => game.request("new", fields));

on("deal", () => {
  const { rows, cols, mines } = game.state;
  const isPreset = choices.presets.some(([, size]) => String(size) === String([rows, cols, mines]));
  return game.act("new", { ...valuesOf("new"), ...(isPreset && { rows, cols, mines }), seed: null });
});

dialog("open", async ({ file, text, ...options }) => {
  if (!file.name && !text.trim()) throw new Error("Choose a file, or enter some text.");
  await open({ blob: file.name ? file : new Blob([text]), name: file.name || PASTED, options });
  formOf("open").reset();
});
formOf("open").elements.text.oninput = () => (formOf("open").elements.file.value = "");

dialog("save", async ({ format }) => {
  const draft = isEditing() ? cropped() : undefined;
  const response = await api.getFile("save", { format }, draft);
  const stem = (draft ?? game.state).name.replace(/\.\w+$/, "").replace(/[^\p{L}\p{N}-]+/gu, "-") || "board";
  download(await response.blob(), stem + choices.writes.find(({ name }) => name === format).extension);
  const notes = JSON.parse(response.headers.get("X-Notes"));
  if (notes.length) announce(["Saved.", ...notes.map(capitalised)].join(" "), false);
});

document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file || event.target.type === "file") return;
  event.preventDefault();
  openUnasked(file, file.name);
});
document.addEventListener("paste", (event) => {
  if (event.target.closest?.("input:not([type=checkbox]), textarea, dialog")) return;
  const [file] = event.clipboardData.files;
  openUnasked(file ?? new Blob([event.clipboardData.getData("text")]), file?.name ?? PASTED);
});

$("cases").onchange = () => {
  const name = $("cases").value;
  if (name) game.act("case", { name });
};

on("state", ({ name }) => {
  $("cases").value = name;
  if ($("cases").selectedIndex < 0) $("cases").value = "";
});

export function offer(given) {
  choices = given;
  const fields = formOf("new").elements;
  const formats = (all) => all.map(({ name, summary }) => new Option(`${name}: ${summary}`, name));
  $("cases").append(...choices.cases.map((name) => new Option(name.replace(".mine", ""), name)));
  fields.needs.append(...choices.needs.map((name) => new Option(name)));
  formOf("open").elements.format.append(...formats(choices.reads));
  formOf("save").elements.format.append(...formats(choices.writes));
  formOf("save").elements.format.value = "mine";
  for (const [name, size] of choices.presets) {
    $("presets").append(
      button(capitalised(name), () => ([fields.rows.value, fields.cols.value, fields.mines.value] = size)),
    );
  }
}
