// How requests travel in the site: to Python in a Web Worker. The game is kept in sessionStorage.
// Stop ends the worker, and a new one opens the game that was kept.

import { announce, emit } from "./dom.js";

/** @import { Transport } from "./api.js" */
/** @typedef {{ name: string, text: string, inUse: boolean }} RuleFile */
/** @typedef {{ pyodide: string, scripts: string[], bytes: number, rules: RuleFile }} Settings The file site.json. */
/** @typedef {{ method: string, name: string, query: string, body: BufferSource, type: string }} Call */
/** @typedef {{ kept: string | null, rules: string | null }} Kept The packed tab, and the text of the rules in use. */

const PATIENCE_MS = 400; // A job that takes longer than this shows its progress.
const NO_JOB = { doing: "", done: 0, total: 0, rule: "", printed: "" };

/**
 * Return this site's key for something in the browser's storage. One host may have several sites.
 * @param {string} name
 */
export const storageKey = (name) => `${new URL("..", import.meta.url).pathname} ${name}`;

/** @type {Promise<Settings> | undefined} */
let settingsFile;
/** @type {Kept} */
let kept;
/** @type {Worker} */
let worker;
/** @type {Promise<boolean> | undefined} It is true if the kept game could not be opened. */
let started;
/** @type {"loading" | "loading rules" | "ready"} Python and the game are loading, or the user's rules with them. */
let phase;
/** @type {{ resolve: (response: Response) => void, reject: (error: Error) => void }[]} The oldest comes first. */
const calls = [];
let job = { ...NO_JOB };
let hasWarned = false;

export function getSettings() {
  settingsFile ??= fetch("site.json", { cache: "no-cache" }).then((response) => response.json());
  return settingsFile;
}

/** Return the text of the user's rules that are in use, or null if the built-in rules are. */
export const rulesInUse = () => kept.rules;

/** @type {(call: Call) => Promise<Response>} */
function post(call) {
  worker.postMessage(call);
  return new Promise((resolve, reject) => calls.push({ resolve, reject }));
}

/** @type {Transport["ask"]} */
async function send(method, name, query, blob = new Blob()) {
  const body = await blob.arrayBuffer();
  await connect();
  return post({ method, name, query, body, type: blob.type });
}

/** @param {MessageEvent} event */
function receive({ data }) {
  if ("reply" in data) {
    const [body, status, headers] = data.reply;
    job = { ...NO_JOB };
    calls.shift()?.resolve(new Response(body, { status, headers }));
  } else if ("kept" in data) keep({ kept: data.kept, rules: data.rules ?? null });
  else if ("loaded" in data) showLoading(data.loaded);
  else if ("opening" in data) phase = kept.rules === null ? "loading" : "loading rules";
  else if ("failed" in data) fail(data.failed);
  else if ("more" in data) job.printed += data.more;
  else Object.assign(job, data);
}

/** @param {number} share How much of Python has been downloaded, from 0 to 1. */
function showLoading(share) {
  const isDownloaded = share > 0.98;
  const doing = isDownloaded ? "Starting Python" : "Downloading Python";
  emit("progress", { doing, done: share, total: isDownloaded ? 0 : 1, loading: true });
}

/** @param {Kept} latest */
function keep(latest) {
  kept = latest;
  try {
    sessionStorage.setItem(storageKey("tab"), JSON.stringify(kept));
    hasWarned = false;
  } catch {
    const warning = "The browser has no room for this game, so a reload would lose moves. Use Save to keep it.";
    if (!hasWarned) setTimeout(() => announce(warning, false), PATIENCE_MS);
    hasWarned = true;
  }
}

/** @param {string} cause */
function fail(cause) {
  if (phase !== "loading") return end(`Python crashed, with ${cause}`);
  worker.terminate();
  const error = new Error(`Python could not start: ${cause}. Check your connection, and reload the page.`);
  for (const { reject } of calls.splice(0)) reject(error);
}

/**
 * End the worker, and refuse the calls that wait for it. The next call starts a new one.
 * @param {string} cause
 */
function end(cause) {
  const { rule, printed } = job;
  worker.terminate();
  worker.onmessage = null;
  [started, job] = [undefined, { ...NO_JOB }];
  if (phase === "loading rules") {
    keep({ ...kept, rules: null }); // Otherwise they would hang at every start.
    announce("The rules did not finish loading, so the built-in rules are in use. Mend them under Rules, in Code.");
  }
  const text = rule ? `Rule ${rule} did not finish. ${cause}.` : `${cause}.`;
  for (const { resolve } of calls.splice(0)) resolve(Response.json({ text, rule, printed }, { status: 400 }));
}

/**
 * Wait for a call, and show its progress if it is slow.
 * @param {Promise<Response>} reply
 */
async function watched(reply) {
  let ticks = 0;
  const timer = setInterval(() => {
    if (phase === "loading") return;
    const { doing, done, total, rule } = job;
    const words = [doing, rule && `${doing ? "r" : "R"}ule ${rule} is firing`].filter(Boolean).join(": ");
    emit("progress", { doing: words || "Working", done, total, seconds: Math.floor((++ticks * PATIENCE_MS) / 1000) });
  }, PATIENCE_MS);
  return reply.finally(() => clearInterval(timer));
}

/** @returns {Promise<boolean>} */
async function start() {
  document.getElementById("no-host")?.remove();
  showLoading(0);
  phase = "loading";
  const settings = await getSettings();
  const { rules } = settings;
  const stored = sessionStorage.getItem(storageKey("tab"));
  kept ??= stored ? JSON.parse(stored) : { kept: null, rules: rules.inUse ? rules.text : null };
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = receive;
  worker.onerror = () => fail("its worker did not load");
  const body = new TextEncoder().encode(JSON.stringify({ ...kept, file: rules.name }));
  worker.postMessage({ settings });
  const reply = post({ method: "POST", name: "start", query: "", body, type: "" });
  const response = await watched(reply).finally(() => emit("progress", null));
  if (!response.ok) return connect();
  phase = "ready";
  return (await response.json()).isLost;
}

function connect() {
  started ??= start();
  return started;
}

/** @type {Transport} */
export const site = {
  ask: (...request) => connect().then(() => watched(send(...request))),
  choices: () => send("GET", "choices", ""),
  async stop() {
    if (phase !== "loading" && calls.length) end("It was stopped, and the game is kept");
  },
  connect,
};

/**
 * Return the coloured pieces of each line of Python. The page does not wait for this, or count as busy.
 * @type {(text: string) => Promise<[className: string, text: string][][] | undefined>}
 */
export async function highlight(text) {
  return (await (await send("POST", "highlight", "", new Blob([text]))).json()).lines;
}
