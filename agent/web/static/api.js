// Requests to the server, one at a time and in order.

let key = null;
let queue = Promise.resolve();
let pending = 0;
let slow = null;

export class Refusal extends Error {
  constructor(message, status, squares = []) {
    super(message);
    this.status = status;
    this.squares = squares;
  }
}

async function send(method, path, params = {}, body = undefined) {
  const given = Object.entries(params).filter(([, value]) => value != null);
  const response = await fetch(`/api/${path}?${new URLSearchParams(given)}`, { method, body })
    .catch(() => null);
  if (!response) throw new Refusal("The server does not answer. Is `minesweeper serve` running?", 0);
  if (response.ok) return response;
  const { error, squares } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(error, response.status, squares);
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
export const post = (action, params, body) =>
  inTurn(() => send("POST", `games/${key}/${action}`, params, body).then(json));
export const get = (view, params) => inTurn(() => send("GET", `games/${key}/${view}`, params).then(json));
export const getFile = (view, params) => inTurn(() => send("GET", `games/${key}/${view}`, params));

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
  const alive = earlier && (await send("GET", `games/${earlier}/state`).catch(() => null));
  key = earlier;
  if (!alive || !(await claim(earlier))) {
    ({ key } = await send("POST", "games", { like: earlier }).then(json));
    sessionStorage.setItem("game", key);
    await claim(key);
  }
  return Boolean(earlier && !alive);
}
