// The user's own rule file. The site has a Code panel to edit it in.
// `serve` takes no code from the page, so there the page only follows the file as it is saved.

import * as api from "./api.js";
import { CodeArea } from "./code.area.js";
import { $, announce, button, download, element, on, recall, remember, showError, withFullStop } from "./dom.js";
import * as game from "./game.js";
import * as panels from "./panels.js";
import { ruleVersion } from "./server.js";
import { takeOver } from "./share.js";
import { getSettings, highlight, rulesInUse, storageKey } from "./site.js";

/** @import { LineNote } from "./code.area.js" */
/** @import { RuleFile } from "./site.js" */

/**
 * @typedef {object} Finding A message under the editor, with its notes beside the lines.
 * @property {string} text
 * @property {LineNote[]} notes
 * @property {boolean} isError
 * @property {string | null} source The text that it is about. Its lines are marked only while the editor has that text.
 */

const WATCH_MS = 1000;
const LARGEST_FILE = 1e6;
const DRAFT = storageKey("rules");

/** @type {RuleFile | undefined} The file that the site was built with. It is known once the panel has opened. */
let given;
/** @type {string | null} The text that was last sent to Python. */
let sent = null;
/** @type {Finding | null} The last error of a rule. It stays until the board or the rules change. */
let failure = null;
/** @type {Finding[]} */
let findings = [];
let versionShown = 0;
let turnShown = "";
let isAfterFailure = false; // The state that follows an error may have more turns, but the error still holds.

const area = new CodeArea(highlight);
area.input.ariaLabel = "Your rules, in Python";
area.input.ariaDescription = "Tab indents. To leave the editor, press Escape and then Tab.";
const picker = Object.assign(element("input"), { type: "file", accept: ".py", hidden: true });
const useButton = Object.assign(button("Use these rules", useOwnRules, "primary"), { title: "Ctrl+Enter" });
const builtInButton = button("Use the built-in rules", () => useRules({ builtIn: true }));
const status = Object.assign(element("span", "muted"), { role: "status" });
const ruleChoice = Object.assign(element("select"), { onchange: () => panels.open("code") });
const ruleLabel = element("label", "", "Why does this rule not fire?", ruleChoice);
const messages = element("div");
const tools = element(
  "div",
  "row",
  useButton,
  button("Download", () => download(new Blob([area.text], { type: "text/x-python" }), given?.name ?? "")),
  button("Open a file", () => picker.click()),
  button("Start again", () => replaceText(given?.text ?? "")),
  picker,
);
const body = element("div", "body code", tools, element("div", "row", status, builtInButton), area.node);
body.append(element("div", "code-notes", ruleLabel, messages));

/** @type {(params: api.Params, file?: Blob) => Promise<void>} */
async function useRules(params, file) {
  game.stopEngine();
  try {
    await game.request("use-rules", params, file);
    await panels.showChangedRules();
  } catch (error) {
    await api.get("state").then(game.showState, showError); // Python has ended, and this starts it again.
    showError(error);
  }
}

function useOwnRules() {
  sent = area.text;
  return useRules({}, new Blob([sent]));
}

/** @param {string} text */
function replaceText(text) {
  if (text === area.text) return;
  // The text is kept as well, because a phone has no key for Undo.
  const before = area.text;
  area.replaceAll(text);
  announce(
    [new Text("The text in the editor was replaced. "), button("Put it back", () => replaceText(before))],
    false,
  );
}

/** @param {File} file */
async function openFile(file) {
  if (/\.clp$/i.test(file.name)) {
    return announce(
      `A Jess file does not run on this site. On your own computer, run \`minesweeper serve --rules ${file.name}\`.`,
    );
  }
  if (file.size > LARGEST_FILE) return announce(`${file.name} is too large for a rule file. The limit is 1 MB.`);
  const { text } = await api.get("rule-text", { name: file.name }, file);
  await panels.open("code");
  replaceText(text);
}

/** @type {(event: Event, holder: { files: FileList | null } | null) => void} */
function takeRuleFile(event, holder) {
  const file = holder?.files?.[0];
  if (!file || !/\.(py|clp)$/i.test(file.name)) return;
  takeOver(event);
  openFile(file).catch(showError);
}

/**
 * Return a finding for a message. It has a note if it starts with a line of the user's file.
 * @type {(text: string, source: string | null, advice?: string) => Finding}
 */
function findingOf(text, source, advice = "") {
  const [, file, line, cause] = text.match(/^(.+?), line (\d+): (.*)/) ?? [];
  const notes = cause && file === game.state.ruleFile ? [{ line: Number(line), text: cause, isFault: true }] : [];
  return { text: `${withFullStop(text)} ${advice}`, notes, isError: true, source };
}

/**
 * Ask why the chosen rule does not fire. The choice is among the rules that the user's file defines.
 * @returns {Promise<Finding | null>}
 */
async function whyNot() {
  const source = rulesInUse();
  const defined = [...(source ?? "").matchAll(/def\s+([^\s(]+)/g)].map(([, name]) => name.replaceAll("_", "-"));
  const own = game.state.debug.rules.filter((rule) => defined.includes(rule));
  const chosen = ruleChoice.value;
  ruleChoice.replaceChildren(new Option("Choose a rule", ""), ...own.map((rule) => new Option(rule)));
  ruleChoice.value = own.includes(chosen) ? chosen : "";
  ruleLabel.hidden = !own.length || Boolean(game.state.ruleError); // The answer would be about the earlier text.
  if (ruleLabel.hidden || !ruleChoice.value) return null;
  const answer = await api.get("debug-why-not", { rule: chosen }).catch(() => {
    ruleChoice.value = ""; // The error is shown as `failure`. Asking again would repeat it, or hang again.
  });
  if (!answer) return null;
  const notes = answer.conditions.flatMap(({ line, matches }, at) => {
    const text = `${matches.toLocaleString("en")} ${matches === 1 ? "match" : "matches"}`;
    return line ? [{ line, text, isFault: at === answer.blocked_by }] : [];
  });
  return { text: answer.why.replaceAll("`", ""), notes, isError: false, source };
}

function showFindings() {
  const all = failure ? [failure, ...findings] : findings;
  area.annotate(all.flatMap(({ notes, source }) => (source === area.text ? notes : [])));
  const rows = all.map(({ text, notes, isError }) => {
    const row = element("p", isError ? "error" : "", text);
    const line = (notes.find(({ isFault }) => isFault) ?? notes.at(0))?.line;
    if (line)
      row.append(
        " ",
        button(`Go to line ${line}`, () => area.goTo(line)),
      );
    return row;
  });
  messages.replaceChildren(...rows);
  const fault = all.find(({ source }) => source === area.text)?.notes.find(({ isFault }) => isFault);
  if (fault) area.scrollTo(fault.line);
}

function showStatus() {
  const inUse = rulesInUse();
  builtInButton.hidden = inUse === null;
  if (game.state.ruleError && (sent ?? inUse) === area.text) status.textContent = "These rules have an error.";
  else if (inUse === null) status.textContent = "The built-in rules are in use.";
  else if (inUse !== area.text) status.textContent = "Your changes are not in use yet.";
  else status.textContent = "These rules are in use.";
}

async function draw() {
  if (!given) {
    given = (await getSettings()).rules;
    area.text = recall(DRAFT, localStorage) ?? given.text;
  }
  const { ruleError, ruleFallback, debug } = game.state;
  const answer = await whyNot();
  findings = [
    ...(ruleError ? [findingOf(ruleError, sent ?? rulesInUse(), ruleFallback)] : []),
    ...debug.warnings.map((warning) => findingOf(warning, rulesInUse())),
    ...(answer ? [answer] : []),
  ];
  showStatus();
  showFindings();
}

/** @type {panels.Panel} */
export const codePanel = {
  id: "code",
  title: "Code",
  uses: ["rules"],
  wide: true,
  body,
  draw,
  isAvailable: () => api.inSite,
};

on("state", ({ ruleVersion: version, ruleError, ruleFallback, ruleFile, sheet, turn }) => {
  const isNew = version !== versionShown;
  const isFirst = !turnShown;
  const turnNow = `${version} ${sheet} ${turn}`;
  if (turnNow !== turnShown && !isAfterFailure) failure = null;
  [versionShown, turnShown, isAfterFailure] = [version, turnNow, false];
  if (!(isNew || isFirst)) return;
  if (ruleError && !body.isConnected) announce(`${withFullStop(ruleError)} ${ruleFallback}`);
  else if (!ruleError && !isFirst && !api.inSite) announce(`The rules were loaded again from ${ruleFile}.`, false);
});

async function watchFile() {
  const isIdle = game.state?.ruleFile && !document.hidden && document.body.ariaBusy === "false";
  const version = isIdle ? await ruleVersion().catch(() => undefined) : undefined;
  if (version !== undefined && version !== game.state.ruleVersion) {
    await api.get("state").then(game.showState).then(panels.showChangedRules, showError);
  }
  setTimeout(watchFile, WATCH_MS);
}

function setUpEditor() {
  area.input.addEventListener("input", () => {
    remember(DRAFT, area.text, localStorage);
    if (!(DRAFT in localStorage)) announce("The browser has no room to keep this text. Press Download to keep it.");
    showStatus();
  });
  area.input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) useOwnRules();
  });
  // All tabs of the site edit one text, so that none of them can overwrite newer work.
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== DRAFT || !newValue || !given) return;
    area.text = JSON.parse(newValue);
    showStatus();
  });
  picker.onchange = () => {
    for (const file of picker.files ?? []) openFile(file).catch(showError);
    picker.value = "";
  };
  // These listeners come first, so that a rule file is not read as a board.
  const first = { capture: true };
  addEventListener("drop", (event) => takeRuleFile(event, event.dataTransfer), first);
  addEventListener("paste", (event) => takeRuleFile(event, event.clipboardData), first);
  $("open-dialog").addEventListener("change", (event) => {
    if (event.target instanceof HTMLInputElement) takeRuleFile(event, event.target);
  });
  api.listenForRefusals(({ message, rule }) => {
    const finding = findingOf(message, rulesInUse());
    if (!rule && !finding.notes.length) return;
    [failure, isAfterFailure] = [finding, true];
    showFindings();
  });
}

if (api.inSite) setUpEditor();
else watchFile();
