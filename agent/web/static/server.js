// How requests travel with `minesweeper serve`: over HTTP, to a server that keeps a game for each browser tab.

import { emit } from "./dom.js";

/** @import { Transport } from "./api.js" */
/** @import { Progress } from "./replies.js" */

let key = ""; // The server knows this tab's game by this key.

/** @type {(method: string, path: string, body?: Blob) => Promise<Response>} */
async function send(method, path, body) {
  const response = await fetch(`api/${path}`, { method, body, headers: { Prefer: "respond-async" } }).catch(() => null);
  if (response) return response;
  throw new Error("The server does not answer. Check that `minesweeper serve` is still running.");
}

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

/** @type {Transport} */
export const server = {
  async ask(method, name, query, body) {
    let response = await send(method, `games/${key}/${name}?${query}`, body);
    while (response.status === 202) {
      /** @type {Progress} */
      const progress = await response.json();
      emit("progress", progress);
      response = await send("GET", `games/${key}/jobs/${progress.job}`);
    }
    return response;
  },

  choices: () => send("GET", "choices"),

  stop: () => send("POST", `games/${key}/stop`),

  async connect() {
    const earlier = sessionStorage.getItem("game");
    const isAlive = earlier && (await send("GET", `games/${earlier}`)).ok;
    if (isAlive && (await claim(earlier))) {
      key = earlier;
    } else {
      ({ key } = await (await send("POST", `games?like=${earlier ?? ""}`)).json());
      sessionStorage.setItem("game", key);
      await claim(key);
    }
    return Boolean(earlier && !isAlive);
  },
};

/**
 * Return the version of the rule file that the server has loaded, or null if the file was saved since then.
 * @returns {Promise<number | null | undefined>} It is undefined if the server no longer has this tab's game.
 */
export async function ruleVersion() {
  return (await (await send("GET", `games/${key}`)).json()).ruleVersion;
}
