// Requests to Python, which runs in the server or, in the site, in a Web Worker.
// They are sent one at a time, in the order that they were made.

import { emit } from "./dom.js";
import { server } from "./server.js";
import { site } from "./site.js";

/** @import { Action, ActionReply, Choices, Draft, ErrorReply, Explanation, Views } from "./replies.js" */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Params Null values are not sent. */
/** @typedef {Blob | Draft} Body */

/**
 * @typedef {object} Transport
 * @property {(method: string, name: string, query: string, body?: Blob) => Promise<Response>} ask Sends a request
 *   about this tab's game, and reports its progress while it is slow.
 * @property {() => Promise<Response>} choices
 * @property {() => Promise<unknown>} stop
 * @property {() => Promise<boolean>} connect Finds this tab's game, or starts a new one. It returns true if the
 *   tab's earlier game is lost.
 */

/** This is true in the static site that `minesweeper site` writes. */
export const inSite = "site" in document.documentElement.dataset;

const transport = inSite ? site : server;
let queue = Promise.resolve();
let pending = 0;
let slowTimer = 0;

/** Python refused a request. */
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

/** @type {(error: Refusal) => unknown} */
let onRefusal = () => {};

/** @param {typeof onRefusal} listener It hears of every refusal, before the caller does. */
export function listenForRefusals(listener) {
  onRefusal = listener;
}

/** @type {(method: string, name: string, params?: Params, body?: Body) => Promise<Response>} */
async function send(method, name, params = {}, body = undefined) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) if (value != null) query.set(key, String(value));
  const [content, type] = body instanceof Blob ? [body, "octet-stream"] : [JSON.stringify(body), "json"];
  const blob = body && new Blob([content], { type: `application/${type}` });
  const response = await transport.ask(method, name, String(query), blob).finally(() => emit("progress", null));
  if (response.ok) return response;
  const refusal = new Refusal(response.status, await response.json().catch(() => ({ text: response.statusText })));
  onRefusal(refusal);
  throw refusal;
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
export const post = (action, params, body) => enqueue(() => send("POST", action, params, body).then(json));

/** @type {<Name extends keyof Views>(view: Name, params?: Params, body?: Body) => Promise<Views[Name]>} */
export const get = (view, params, body) => enqueue(() => look(view, params, body).then(json));

/** @type {(params: Params & { square: number }, draft?: Draft) => Promise<Explanation>} */
export const getExplanation = (params, draft) => enqueue(() => look("odds", params, draft).then(json));

/** @type {(view: "save" | "facts" | "agenda", params: Params, draft?: Draft) => Promise<Response>} */
export const getFile = (view, params, draft) => enqueue(() => look(view, params, draft));

/** @type {(view: string, params?: Params, body?: Body) => Promise<Response>} */
const look = (view, params, body) => send(body ? "POST" : "GET", view, params, body);

/** @type {() => Promise<Choices>} */
export const getChoices = () => transport.choices().then(json);

export const { connect, stop } = transport;
