// The site's Web Worker. It loads Python with Pyodide, and passes the page's requests to agent/web/site/runtime.py.

/** @import { Call, Settings } from "./site.js" */

const START = `
import gc, sys
sys.path.remove("")  # A rule file must not hide a module of the same name.
sys.path.append("/program")
sys.dont_write_bytecode = True
gc.disable()  # The imports are quicker without it.
from agent.web.site.runtime import Site
gc.enable()
Site()`;

/** @type {Promise<(call: Call) => unknown>} */
let python;

/**
 * Make `fetch` report the bytes that arrive, as Pyodide has no way to report its own downloads.
 * @param {number} total
 */
function countDownloads(total) {
  const plainFetch = fetch;
  let done = 0;
  /** @type {Transformer<Uint8Array, Uint8Array>} */
  const counter = {
    transform(chunk, stream) {
      done += chunk.length;
      postMessage({ loaded: Math.min(done / total, 1) });
      stream.enqueue(chunk);
    },
  };
  globalThis.fetch = async (address, options) => {
    const response = await plainFetch(address, options).catch(() => null);
    if (!response?.ok) {
      postMessage({ failed: `${address} could not be downloaded` }); // Pyodide would wait for it for ever.
      return Response.error();
    }
    // WebAssembly needs this type, and not every host sends it. The other files do not need any.
    const headers = { "Content-Type": "application/wasm" };
    return new Response(response.body?.pipeThrough(new TransformStream(counter)), { headers });
  };
}

/** @param {Settings} settings */
async function load({ pyodide: folder, scripts, bytes }) {
  /** @param {string} path */
  const addressOf = (path) => new URL(path, new URL("..", import.meta.url)).href;
  countDownloads(bytes);
  const archive = fetch(addressOf("python.zip")).then((response) => response.arrayBuffer());
  const [loader, module] = await Promise.all(scripts.map((script) => import(addressOf(script))));
  const pyodide = await loader.loadPyodide({ indexURL: addressOf(folder), createPyodideModule: module.default });
  pyodide.unpackArchive(await archive, "zip", { extractDir: "/program" });
  const site = pyodide.runPython(START);
  const toBytes = pyodide.runPython("lambda buffer: buffer.to_bytes()");
  return (/** @type {Call} */ { method, name, query, body, type }) => {
    const proxies = [toBytes(body)];
    proxies.push(site.respond(method, name, query, proxies[0], type));
    const reply = proxies[1].toJs({ dict_converter: Object.fromEntries });
    for (const proxy of proxies) proxy.destroy();
    return reply;
  };
}

// The first message has the settings, and each later one is a call.
globalThis.onmessage = async (/** @type {MessageEvent<Call | { settings: Settings }>} */ { data }) => {
  try {
    if ("settings" in data) python ??= load(data.settings);
    else postMessage({ reply: (await python)(data) });
  } catch (error) {
    postMessage({ failed: String(error).trim().split("\n").at(-1) });
    console.error(error);
  }
};
