// Requests to the server, one at a time and in order.

import { emit } from "./dom.js";

let key = null;
let queue = Promise.resolve();
let pending = 0;
let slow = null;

export class Refusal extends Error {
  constructor(status, { text, remedies = [], squares = null }) {
    super(text);
    Object.assign(this, { status, text, remedies, squares });
  }
}

// A body is a file, or else a draft from the editor.
async function send(method, path, params = {}, body = undefined) {
  const given = Object.entries(params).filter(([, value]) => value != null);
  const isDraft = body && !(body instanceof Blob) && typeof body !== "string";
  const response = await fetch(`/api/${path}?${new URLSearchParams(given)}`, {
    method,
    body: isDraft ? JSON.stringify(body) : body,
    headers: { "Content-Type": `application/${isDraft ? "json" : "octet-stream"}`, Prefer: "respond-async" },
  }).catch(() => null);
  if (!response) throw new Refusal(0, { text: "The server does not answer. Is `minesweeper serve` running?" });
  if (response.ok) return response;
  throw new Refusal(response.status, await response.json().catch(() => ({ text: response.statusText })));
}

// Slow work is answered with its progress, until it is done.
async function ask(method, name, params, body) {
  try {
    let response = await send(method, `games/${key}/${name}`, params, body);
    while (response.status === 202) {
      const progress = await response.json();
      emit("progress", progress);
      response = await send("GET", `games/${key}/jobs/${progress.job}`);
    }
    return response;
  } finally {
    emit("progress", null);
  }
}

function inTurn(job) {
  if (pending++ === 0) slow = setTimeout(() => document.body.classList.add("waiting"), 300);
  document.body.ariaBusy = "true";
  const result = queue.then(job);
  // A timeout, so that whoever awaits the result draws it, and asks for more, first.
  queue = result.catch(() => {}).then(() => void setTimeout(finish));
  return result;
}

function finish() {
  if (--pending > 0) return;
  clearTimeout(slow);
  document.body.classList.remove("waiting");
  document.body.ariaBusy = "false";
}

const json = (response) => response.json();

export const choices = () => send("GET", "choices").then(json);
export const post = (action, params, body) => inTurn(() => ask("POST", action, params, body).then(json));
export const getFile = (view, params, body) => inTurn(() => ask(body ? "POST" : "GET", view, params, body));
export const get = (view, params, body) => inTurn(() => ask(body ? "POST" : "GET", view, params, body).then(json));
export const stop = () => send("POST", `games/${key}/stop`);

// A duplicated tab inherits sessionStorage. The lock tells it that the game is taken.
function claim(name) {
  return new Promise((resolve) => {
    navigator.locks
      .request(name, { signal: AbortSignal.timeout(500) }, () => {
        resolve(true);
        return new Promise(() => {});
      })
      .catch(() => resolve(false));
  });
}

// Finds this tab's game, or begins one. Returns whether an earlier one was lost.
export async function connect() {
  const earlier = sessionStorage.getItem("game");
  const alive = earlier && (await send("GET", `games/${earlier}`).catch(() => null));
  key = earlier;
  if (!alive || !(await claim(earlier))) {
    ({ key } = await send("POST", "games", { like: earlier }).then(json));
    sessionStorage.setItem("game", key);
    await claim(key);
  }
  return Boolean(earlier && !alive);
}
