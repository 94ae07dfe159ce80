// Requests to the server. They are sent one at a time, in the order that they were made.

import { emit } from "./dom.js";

/** @import { Action, ActionReply, Choices, Draft, ErrorReply, Explanation, Progress, Views } from "./replies.js" */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Params Null values are not sent. */
/** @typedef {Blob | Draft} Body */

const NO_SERVER = "The server does not answer. Check that `minesweeper serve` is still running.";

let key = ""; // The server knows this tab's game by this key.
let queue = Promise.resolve();
let pending = 0;
let slowTimer = 0;

/** The server refused a request. The status is 0 if it did not answer at all. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {ErrorReply} reply
   */
  constructor(status, { text, remedies = [], squares = null, rule = "", printed = "" }) {
    super(text);
    this.status = status;
    this.remedies = remedies;
    this.squares = squares;
    this.rule = rule;
    this.printed = printed;
  }
}

/** @type {(method: string, path: string, params?: Params, body?: Body) => Promise<Response>} */
async function send(method, path, params = {}, body = undefined) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value != null) query.set(name, String(value));
  const isDraft = body && !(body instanceof Blob);
  const response = await fetch(`/api/${path}?${query}`, {
    method,
    body: isDraft ? JSON.stringify(body) : body,
    headers: { "Content-Type": `application/${isDraft ? "json" : "octet-stream"}`, Prefer: "respond-async" },
  }).catch(() => null);
  if (!response) throw new Refusal(0, { text: NO_SERVER });
  if (response.ok) return response;
  throw new Refusal(response.status, await response.json().catch(() => ({ text: response.statusText })));
}

/**
 * Send a request about this tab's game. While the server works on it, report its progress.
 * @type {typeof send}
 */
async function sendAndWait(method, name, params, body) {
  try {
    let response = await send(method, `games/${key}/${name}`, params, body);
    while (response.status === 202) {
      /** @type {Progress} */
      const progress = await response.json();
      emit("progress", progress);
      response = await send("GET", `games/${key}/jobs/${progress.job}`);
    }
    return response;
  } finally {
    emit("progress", null);
  }
}

/**
 * Run a job after all earlier ones. The page is marked as busy until no job is left.
 * @type {<T>(job: () => Promise<T>) => Promise<T>}
 */
function enqueue(job) {
  if (pending++ === 0) slowTimer = setTimeout(() => document.body.classList.add("waiting"), 300);
  document.body.ariaBusy = "true";
  const result = queue.then(job);
  // The timeout lets the caller draw the result, and make its next request, before the page counts as idle.
  queue = result.catch(() => {}).then(() => void setTimeout(finish));
  return result;
}

function finish() {
  if (--pending > 0) return;
  clearTimeout(slowTimer);
  document.body.classList.remove("waiting");
  document.body.ariaBusy = "false";
}

/** @param {Response} response */
const json = (response) => response.json();

/** @type {(action: Action, params?: Params, body?: Body) => Promise<ActionReply>} */
export const post = (action, params, body) => enqueue(() => sendAndWait("POST", action, params, body).then(json));

/** @type {<Name extends keyof Views>(view: Name, params?: Params, body?: Body) => Promise<Views[Name]>} */
export const get = (view, params, body) => enqueue(() => look(view, params, body).then(json));

/** @type {(params: Params & { square: number }, draft?: Draft) => Promise<Explanation>} */
export const getExplanation = (params, draft) => enqueue(() => look("odds", params, draft).then(json));

/** @type {(view: "save" | "facts" | "agenda", params: Params, draft?: Draft) => Promise<Response>} */
export const getFile = (view, params, draft) => enqueue(() => look(view, params, draft));

/** @type {(view: string, params?: Params, body?: Body) => Promise<Response>} */
const look = (view, params, body) => sendAndWait(body ? "POST" : "GET", view, params, body);

/** @type {() => Promise<Choices>} */
export const getChoices = () => send("GET", "choices").then(json);

export const stop = () => send("POST", `games/${key}/stop`);

/**
 * Lock a game for this tab, and return false if another tab has it.
 * A duplicated tab inherits sessionStorage, so only the lock can tell the two apart.
 * @type {(gameKey: string) => Promise<boolean>}
 */
function claim(gameKey) {
  return new Promise((resolve) => {
    navigator.locks
      .request(gameKey, { signal: AbortSignal.timeout(500) }, () => {
        resolve(true);
        return new Promise(() => {});
      })
      .catch(() => resolve(false));
  });
}

/** Find this tab's game, or start a new one. Return true if the server has lost the tab's earlier game. */
export async function connect() {
  const earlier = sessionStorage.getItem("game");
  const isAlive = earlier && (await send("GET", `games/${earlier}`).catch(() => null));
  if (isAlive && (await claim(earlier))) {
    key = earlier;
  } else {
    ({ key } = await send("POST", "games", { like: earlier }).then(json));
    sessionStorage.setItem("game", key);
    await claim(key);
  }
  return Boolean(earlier && !isAlive);
}
