// Ways to get a board in and out: the dialogs, the test cases, drop and paste.

import * as api from "./api.js";
import { $, announce, download, element } from "./dom.js";
import * as game from "./game.js";

const MAX_BYTES = 4 * 1024 * 1024;
const EXTENSIONS = { mine: "mine", mbf: "mbf", grid: "txt", tatham: "tatham" };

const formOf = (name) => $(`${name}-dialog`).querySelector("form");

function show(name, message = "") {
  const error = formOf(name).querySelector(".error");
  error.textContent = message;
  error.hidden = !message;
  if (!$(`${name}-dialog`).open) $(`${name}-dialog`).showModal();
}

// A dialog stays open, with the message, until what it asks for works.
function dialog(name, submit) {
  const form = formOf(name);
  $(name).onclick = () => show(name);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = form.querySelector(".primary");
    button.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      $(`${name}-dialog`).close();
      $("board").focus();
    } catch (error) {
      show(name, error.message);
    }
    button.disabled = false;
  };
}

async function upload(blob, name, options = {}) {
  if (blob.size > MAX_BYTES) throw new Error(`${name}: the file is over the limit of 4 MB`);
  await game.request("open", { name, ...options }, blob);
}

// What needs --mines or --format goes on in the dialog, which has both.
async function uploadUnasked(blob, name) {
  try {
    await upload(blob, name);
  } catch (error) {
    if (!/--mines|--format/.test(error.message)) return announce(error.message);
    const files = new DataTransfer();
    if (blob instanceof File) files.items.add(blob);
    formOf("open").reset();
    formOf("open").elements.file.files = files.files;
    formOf("open").elements.text.value = blob instanceof File ? "" : await blob.text();
    show("open", error.message);
  }
}

dialog("new", (fields) => game.request("new", fields));

dialog("open", async ({ file, text, ...options }) => {
  if (!file.name && !text.trim()) throw new Error("Choose a file, or enter some text.");
  await upload(file.name ? file : new Blob([text]), file.name || "Pasted text", options);
  formOf("open").reset();
});
formOf("open").elements.text.oninput = () => (formOf("open").elements.file.value = "");

dialog("save", async ({ format }) => {
  const response = await api.getFile("save", { format });
  const stem = game.state.name.replace(/\.\w+$/, "").replace(/[^\p{L}\p{N}-]+/gu, "-");
  download(await response.blob(), `${stem}.${EXTENSIONS[format]}`);
  const lost = JSON.parse(response.headers.get("X-Lost"));
  if (lost.length) announce(`Saved. That format cannot hold ${lost.join(", or ")}.`, false);
});

const isIdle = () => !document.body.classList.contains("editing");

document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file || event.target.type === "file") return;
  event.preventDefault();
  if (isIdle()) uploadUnasked(file, file.name);
});
document.addEventListener("paste", (event) => {
  if (!isIdle() || event.target.closest?.("input, textarea, dialog")) return;
  const [file] = event.clipboardData.files;
  uploadUnasked(file ?? new Blob([event.clipboardData.getData("text")]), file?.name ?? "Pasted text");
});

$("cases").onchange = () => {
  const name = $("cases").value;
  if (name) game.act("case", { name });
};

export function showCase({ name }) {
  $("cases").value = name;
  if ($("cases").selectedIndex < 0) $("cases").value = "";
}

export function offer({ presets, needs, cases, formats }) {
  const fields = formOf("new").elements;
  const options = (names) => names.map((name) => new Option(name));
  $("cases").append(...cases.map((name) => new Option(name.replace(".mine", ""), name)));
  fields.needs.append(...options(needs));
  formOf("open").elements.format.append(...options(formats));
  for (const [name, size] of presets) {
    const button = element("button", "", name[0].toUpperCase() + name.slice(1));
    button.type = "button";
    button.onclick = () => ([fields.rows.value, fields.cols.value, fields.mines.value] = size);
    $("presets").append(button);
  }
}
